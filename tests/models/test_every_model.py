"""Tests of the properties that every architecture must have."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from nli.models.rhd import compare
from nli.nn import packed
from nli.nn.scoring import predict_logits
from nli.store.description import Description
from nli.store.network import Network, dataset_for
from nli.text.arrays import Features
from nli.training.assemble import assemble
from nli.training.settings import TrainSettings
from tests.support.data import ORIGIN, random_arrays, random_features
from tests.support.variants import VARIANTS, random_variant, small_settings

pytestmark = pytest.mark.parametrize("variant", VARIANTS, ids=str)
PAIRS = np.arange(12)  # some have a one-word premise, hypothesis, or both


def gradients(model, batch):
    """Return the gradient of the loss on `batch` for each trainable weight of `model`, by name."""
    loss = cross_entropy(model(batch).logits, batch.label)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    return dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))


def test_a_pair_scores_the_same_alone_and_in_any_batch(variant):
    model, data = random_variant(variant)
    alone = torch.cat([model(data.batch(np.array([k]))).logits for k in PAIRS])
    assert alone.std(0).min() > 1e-4
    for seed in range(4):
        pairs = np.random.default_rng(seed).choice(PAIRS, 3 + 5 * seed)
        actual = predict_logits(model, data, pairs)
        torch.testing.assert_close(actual, alone[pairs], rtol=0, atol=1e-12)


def test_every_weight_gets_a_gradient_that_padding_and_kernels_do_not_change(variant, monkeypatch):
    model, data = random_variant(variant)
    exact, padded = gradients(model, data.batch(PAIRS)), data.gather(*data.with_padding(PAIRS))
    unreached = [name for name, gradient in exact.items() if not gradient.abs().max() > 1e-9]
    # The bias of an attention layer's keys has no gradient, because the softmax cancels it.
    assert [name for name in unreached if "key.bias" not in name] == []
    torch.testing.assert_close(gradients(model, padded), exact, rtol=0, atol=1e-11)
    for module in (compare, packed):  # use the plain operations, as a GPU does
        monkeypatch.setattr(module, "is_eager_cpu", lambda _: False)
    torch.testing.assert_close(gradients(model, padded), exact, rtol=0, atol=1e-11)


def test_a_batch_of_only_padding_gives_zero_gradients(variant):
    model, data = random_variant(variant)
    batch = data.gather(*data.with_padding(PAIRS[:0]))
    cross_entropy(model(batch).logits, batch.label, reduction="sum").backward()
    assert all(not weight.grad.any() for weight in model.parameters() if weight.requires_grad)


def test_bf16_stays_close_to_float32(variant):
    model, data = random_variant(variant)
    model, data.vectors = model.float(), data.vectors.float()
    batch = data.gather(*data.with_padding(PAIRS))
    exact = model(batch).logits[:-1]
    with torch.autocast("cpu", torch.bfloat16):
        assert (model(batch).logits[:-1] - exact).norm() < 0.1 * exact.norm()
        assert all(gradient.isfinite().all() for gradient in gradients(model, batch).values())


def test_the_model_overfits_a_few_pairs_and_loads_as_it_was_saved(variant, tmp_path):
    arrays = random_arrays(0, pairs=8)
    settings = TrainSettings(epochs=40, patience=25, lr=0.01, warmup_steps=0, decay=0)
    features = Features({"train": arrays, "dev": arrays}, ORIGIN)
    description = Description.of(features, small_settings(variant, hidden=24, filters=24))
    trainer = assemble(features, description, settings)
    network = Network(description, trainer.run(tmp_path / "c.pt"))
    assert trainer.history.epochs[0]["train_accuracy"] < trainer.history.best["dev_accuracy"] == 1

    network.save(tmp_path / "model")
    loaded = Network.load(tmp_path / "model")
    data = dataset_for(loaded.description, random_arrays(1))
    if encoder := description.model.encoder_name:  # a saved model omits the encoder's path
        model = description.model.model_copy(update={"encoder": Path(encoder).name})
        description = description.model_copy(update={"model": model})
    assert loaded.description == description
    assert torch.equal(predict_logits(loaded.module, data), predict_logits(network.module, data))


def test_the_model_reads_the_parse_and_the_premise_only_if_it_should(variant):
    arrays = random_features().splits["dev"]

    def logits_change(**changes):
        changed = dataclasses.replace(arrays, **changes)
        before = predict_logits(*random_variant(variant, arrays))
        after = predict_logits(*random_variant(variant, changed))
        return not torch.allclose(before, after, rtol=0, atol=1e-12)

    uses_parse = variant.get("name", "rhd") in ("rhd", "arcs") and "heads" not in variant
    assert logits_change(head=np.full_like(arrays.head, -1)) == uses_parse
    assert logits_change(relation=np.roll(arrays.relation, 1)) == uses_parse
    assert logits_change(premise=np.roll(arrays.premise, 1)) == (
        variant != {"name": "hypothesis-only"}
    )
