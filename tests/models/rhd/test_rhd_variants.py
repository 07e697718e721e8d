"""Tests of RHD's ablations, and of this project's additions to the paper."""

import numpy as np
import pytest
import torch

from nli.models.rhd.refine import with_likeness
from nli.training.loss import gold_loss
from nli.training.step import Objective
from tests.support.data import RELATIONS, random_arrays
from tests.support.literal import literal_logits
from tests.support.variants import EXTENDED_RHD, RHD_VARIANTS, random_variant


@pytest.mark.parametrize("variant", RHD_VARIANTS, ids=str)
def test_a_variant_equals_its_reference_implementation(variant):
    arrays = random_arrays(3, pairs=6)
    model, data = random_variant(variant, arrays)
    weights = dict(model.named_parameters())
    slow = [literal_logits(weights, arrays, k, 2, RELATIONS, **variant) for k in range(6)]
    fast = model(data.batch(np.arange(6))).logits
    torch.testing.assert_close(fast, torch.stack(slow), rtol=0, atol=1e-9)


def test_the_second_pass_aligns_as_the_first_does_on_the_swapped_pair():
    arrays = random_arrays(0, lengths=[4, 3])
    model, data = random_variant({"second_pass": True}, arrays)
    actual = model(data.batch(np.array([0]))).alignment.hypothesis.view(4, 3)
    arrays.premise[0], arrays.hypothesis[0] = 1, 0
    model, data = random_variant({}, arrays)
    torch.testing.assert_close(
        actual, model(data.batch(np.array([0]))).alignment.premise.view(3, 4).T
    )


def test_the_reported_alignment_comes_from_the_first_cross_attention_round():
    arrays = random_arrays(0, lengths=[4, 3])
    arrays.word[:] = [0, 1, 2, 3, 2, 0, 3]
    model, data = random_variant({"rounds": 2, "likeness": True}, arrays)
    with torch.no_grad():
        model.rounds[0].sharpness.zero_()  # a word then attends only to the same word
        model.rounds[0].likeness.copy_(torch.tensor([100, 0]))
    actual = model(data.batch(np.array([0]))).alignment.hypothesis.view(4, 3)
    same = torch.eye(4, dtype=actual.dtype)[:, [2, 0, 3]]
    torch.testing.assert_close(actual, same)


@pytest.mark.parametrize(
    ("encoder", "member_weights"), [({}, [1 / 3] * 3), ({"encoder": "tiny"}, [1 / 2, 1 / 4, 1 / 4])]
)
def test_an_ensemble_averages_its_members_and_trains_each_on_its_own_loss(encoder, member_weights):
    model, data = random_variant(EXTENDED_RHD | encoder | {"members": 3})
    has_encoder = [bool(member.adapt.encoder) for member in model.eval().members]
    assert has_encoder == [bool(encoder), False, False]
    batch = with_likeness(data.batch(np.arange(6)))
    together, apart = model(batch), [member(batch) for member in model.members]
    mean = sum(weight * output.logits for weight, output in zip(member_weights, apart, strict=True))
    torch.testing.assert_close(together.logits, mean)
    torch.testing.assert_close(together.alignment[1:], apart[0].alignment[1:])
    loss = Objective(model, data, gold_loss, bf16=False)(np.arange(6))[0]
    torch.testing.assert_close(loss, sum(gold_loss(output.logits, batch) for output in apart) / 3)


def test_without_syntax_each_words_head_is_the_previous_word():
    heads = random_arrays(0, lengths=[3, 1, 1, 2]).without_syntax().head
    assert heads.tolist() == [-1, 0, 1, -1, -1, -1, 0]
