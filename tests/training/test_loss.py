from math import log

import pytest
import torch

from nli.nn.batch import Batch
from nli.text.arrays import NO_LABEL, NOT_FIRST
from nli.training.loss import gold_loss, is_correct, taught_loss

OWN = [0.5, 0.3, 0.2]


def loss(function, label, teacher=(0, 0, 0)):
    batch = Batch(None, None, torch.tensor([label]), None, teacher=torch.tensor([teacher]))
    logits = torch.tensor([OWN]).log().requires_grad_()
    (found := function(logits, batch)).backward()
    assert logits.grad.isfinite().all()
    return found.item()


@pytest.mark.parametrize("function", [gold_loss, taught_loss])
@pytest.mark.parametrize(("label", "chance"), [(1, 0.3), (NOT_FIRST, 0.5), (NO_LABEL, 1)])
def test_with_no_teacher_it_is_the_surprise_at_the_label(function, label, chance):
    assert loss(function, label) == pytest.approx(-log(chance), abs=1e-6)


@pytest.mark.parametrize(("teacher", "own"), [([0.1, 0.9, 0.0], OWN), ([0.8, 0.2], [0.5, 0.5])])
def test_a_teachers_softened_answer_counts_most(teacher, own):
    t, s = ([x**0.5 / sum(y**0.5 for y in shares) for x in shares] for shares in (teacher, own))
    divergence = sum(a * log(a / b) for a, b in zip(t, s, strict=True) if a)
    expected = 0.7 * 4 * divergence - 0.3 * log(0.2)
    assert loss(taught_loss, 2, teacher) == pytest.approx(expected, abs=1e-5)


def test_either_of_the_other_labels_is_correct_for_non_entailment():
    assert is_correct(torch.eye(3), torch.tensor([NOT_FIRST] * 3)).tolist() == [False, True, True]
