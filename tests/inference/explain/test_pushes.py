from dataclasses import replace

import numpy as np
import pytest
import torch

from nli.nn.pushes import find_pushes, with_presence
from tests.support.data import random_arrays
from tests.support.variants import VARIANTS, random_variant

TRIPLET_MODELS = [variant for variant in VARIANTS if variant.get("name", "rhd") in ("rhd", "arcs")]


@pytest.mark.parametrize("variant", TRIPLET_MODELS, ids=str)
def test_a_push_is_the_slope_of_a_score_in_a_triplets_presence(variant):
    distinct = replace(random_arrays(0, lengths=[4, 3]), word=np.arange(7))  # no tied maximum
    arrays = replace(distinct, texts=["a b c d", "e f g"])
    model, data = random_variant(variant, arrays)
    batch = data.batch(np.array([0]))
    found = find_pushes(model, batch)
    torch.testing.assert_close(found.output.logits, model(batch).logits, rtol=0, atol=1e-12)
    lowered = torch.cat(
        [model(with_presence(batch, 1 - 1e-7 * x)).logits for x in torch.eye(7).double()]
    )
    slopes = (found.scores - lowered + lowered.mean(1, keepdim=True)) / 1e-7
    assert found.pushes.abs().max() > 1e-3
    torch.testing.assert_close(found.pushes, slopes, rtol=1e-4, atol=1e-5)


def test_without_the_classifiers_biases_the_pushes_add_up_to_the_score():
    model, data = random_variant({}, random_arrays(0, lengths=[6, 5]))
    for layer in model.q[0], model.q[2]:
        torch.nn.init.zeros_(layer.bias)
    found = find_pushes(model, data.batch(np.array([0])))
    torch.testing.assert_close(found.pushes.sum(0), found.scores[0], rtol=0, atol=1e-10)


def test_in_basic_rhd_masking_a_leaf_is_deleting_it():
    whole = replace(random_arrays(0, lengths=[3, 2]), head=np.array([1, -1, 1, -1, 0], np.int16))
    rest = {name: np.delete(getattr(whole, name), 2) for name in ("word", "head", "relation")}
    model, data = random_variant({"window": 0}, whole)
    masked = with_presence(data.batch(np.array([0])), torch.tensor([1.0, 1, 0, 1, 1]).double())
    _, shorter = random_variant({"window": 0}, replace(whole, length=np.array([2, 2]), **rest))
    expected = model(shorter.batch(np.array([0]))).logits
    torch.testing.assert_close(model(masked).logits, expected, rtol=0, atol=1e-12)
