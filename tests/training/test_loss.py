"""Tests of the cross-entropy and distillation losses, against their formulas."""

from math import log

import pytest
import torch

from nli.nn.batch import Batch
from nli.text.arrays import NO_LABEL, NOT_FIRST
from nli.training.loss import distillation_loss, gold_loss, is_correct

STUDENT = [0.5, 0.3, 0.2]  # the probabilities of the model that is being trained


def softened(probabilities):
    """Return `probabilities` at a temperature of 2."""
    roots = [probability**0.5 for probability in probabilities]
    return [root / sum(roots) for root in roots]


def loss(function, label, teacher=(0, 0, 0)):
    """Return the loss `function` of `STUDENT` on one pair with this `label` and `teacher`."""
    batch = Batch(None, None, torch.tensor([label]), None, teacher=torch.tensor([teacher]))
    logits = torch.tensor([STUDENT]).log().requires_grad_()
    value = function(logits, batch)
    value.backward()
    assert logits.grad.isfinite().all()
    return value.item()


@pytest.mark.parametrize("function", [gold_loss, distillation_loss])
@pytest.mark.parametrize(("label", "probability"), [(1, 0.3), (NOT_FIRST, 0.5), (NO_LABEL, 1)])
def test_with_no_teacher_the_loss_is_the_cross_entropy(function, label, probability):
    assert loss(function, label) == pytest.approx(-log(probability), abs=1e-6)


@pytest.mark.parametrize(
    ("teacher", "student"), [([0.1, 0.9, 0.0], STUDENT), ([0.8, 0.2], [0.5, 0.5])]
)
def test_distillation_mixes_the_divergence_from_the_teacher_with_the_cross_entropy(
    teacher, student
):
    both = zip(softened(teacher), softened(student), strict=True)
    divergence = sum(target * log(target / predicted) for target, predicted in both if target)
    expected = 0.7 * 4 * divergence - 0.3 * log(0.2)
    assert loss(distillation_loss, 2, teacher) == pytest.approx(expected, abs=1e-5)


def test_either_of_the_other_labels_is_correct_for_non_entailment():
    assert is_correct(torch.eye(3), torch.tensor([NOT_FIRST] * 3)).tolist() == [False, True, True]
