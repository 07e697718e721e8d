"""Tests that the paper's RHD model equals a slow implementation of the paper's equations."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from nli.models.rhd.build import build_rhd
from nli.models.rhd.settings import RHDSettings
from nli.nn.batch import Dataset
from nli.nn.output import ModelShape
from tests.support.data import RELATIONS, random_arrays
from tests.support.literal import literal_logits

KNOWN_RELATIONS = RELATIONS[1:]  # so that one relation is unknown


def random_model(seed, window):
    """Return a small float64 RHD with this context `window`, and random weights from `seed`."""
    torch.manual_seed(seed)
    settings = RHDSettings(window=window, hidden=9, word_dim=5, context_hidden=7, relation_dim=3)
    model = build_rhd(settings, ModelShape(6, len(KNOWN_RELATIONS) + 1, 3)).double()
    for weight in model.parameters():  # an initial value such as zero could hide a bug
        torch.nn.init.normal_(weight, std=0.3)
    return model


def double_dataset(arrays):
    """Return `arrays` as a `Dataset` whose word vectors are float64."""
    data = Dataset(arrays, KNOWN_RELATIONS)
    data.vectors = data.vectors.double()
    return data


@pytest.mark.parametrize(("seed", "window"), list(enumerate([0, 0, 1, 2, 2, 3, 9])))
def test_logits_and_gradients_equal_the_literal_equations(seed, window):
    arrays, model = random_arrays(seed, pairs=7), random_model(seed, window)
    texts = np.split(arrays.head, arrays.length.cumsum()[:-1])
    # The data must include a one-word passage, and a passage of several sentences.
    assert any(len(text) == 1 for text in texts) and any((text < 0).sum() > 1 for text in texts)
    batch = double_dataset(arrays).batch(np.arange(7))
    weights = dict(model.named_parameters())

    fast = model(batch).logits
    slow = torch.stack(
        [literal_logits(weights, arrays, k, window, KNOWN_RELATIONS) for k in range(7)]
    )

    torch.testing.assert_close(fast, slow, rtol=0, atol=1e-9)
    fast_gradients, slow_gradients = (
        torch.autograd.grad(cross_entropy(logits, batch.label), list(weights.values()))
        for logits in (fast, slow)
    )
    for name, actual, expected in zip(weights, fast_gradients, slow_gradients, strict=True):
        assert expected.abs().max() > 1e-8, f"no gradient reaches {name}"
        torch.testing.assert_close(actual, expected, rtol=0, atol=1e-9, msg=name)


@pytest.mark.parametrize("window", [0, 2])
def test_a_pair_scores_the_same_alone_and_in_any_batch(window):
    data, model = double_dataset(random_arrays(0, pairs=20)), random_model(0, window)
    alone = torch.cat([model(data.batch(np.array([k]))).logits for k in range(20)])
    rng = np.random.default_rng(0)
    for _ in range(10):
        pairs = rng.integers(0, 20, rng.integers(2, 30))
        torch.testing.assert_close(
            model(data.batch(pairs)).logits, alone[pairs], rtol=0, atol=1e-12
        )


def test_each_words_attention_weights_sum_to_one():
    batch = double_dataset(random_arrays(0, lengths=[4, 3])).batch(np.array([0]))
    output = random_model(0, 2)(batch)
    assert output.alignment.premise.view(4, 3).sum(1).tolist() == pytest.approx([1] * 4)
    assert output.alignment.hypothesis.view(4, 3).sum(0).tolist() == pytest.approx([1] * 3)
