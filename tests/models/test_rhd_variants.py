import numpy as np
import pytest
import torch

from nli.training.step import Objective
from tests.support.data import RELATIONS, random_arrays
from tests.support.literal import literal_logits
from tests.support.variants import BEST, RHD_VARIANTS, random_variant


@pytest.mark.parametrize("variant", RHD_VARIANTS, ids=str)
def test_a_variant_equals_its_literal_form(variant):
    arrays = random_arrays(3, pairs=6)
    model, data = random_variant(variant, arrays)
    weights = dict(model.named_parameters())
    slow = [literal_logits(weights, arrays, k, 2, RELATIONS, **variant) for k in range(6)]
    fast = model(data.batch(np.arange(6))).logits
    torch.testing.assert_close(fast, torch.stack(slow), rtol=0, atol=1e-9)


def test_the_second_pass_aligns_as_the_first_does_on_the_swapped_pair():
    arrays = random_arrays(0, lengths=[4, 3])
    model, data = random_variant({"second_pass": True}, arrays)
    found = model(data.batch(np.array([0]))).alignment.hypothesis.view(4, 3)
    arrays.premise[0], arrays.hypothesis[0] = 1, 0
    model, data = random_variant({}, arrays)
    torch.testing.assert_close(
        found, model(data.batch(np.array([0]))).alignment.premise.view(3, 4).T
    )


def test_a_committee_answers_with_its_members_mean_and_trains_each_on_its_own_loss():
    model, data = random_variant(BEST | {"members": 3})
    pairs = np.arange(6)
    together = model(data.batch(pairs))
    apart = [member(data.batch(pairs)) for member in model.members]
    torch.testing.assert_close(together.logits, sum(x.logits for x in apart) / 3)
    for side in 1, 2:
        torch.testing.assert_close(
            together.alignment[side], sum(x.alignment[side] for x in apart) / 3
        )
    losses = [Objective(each, data, bf16=False)(pairs)[0] for each in (model, *model.members)]
    torch.testing.assert_close(losses[0], sum(losses[1:]) / 3)


def test_the_controls_heads_are_the_previous_words():
    assert random_arrays(0, lengths=[3, 1, 1, 2]).chained().head.tolist() == [
        -1,
        0,
        1,
        -1,
        -1,
        -1,
        0,
    ]
