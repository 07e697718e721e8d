"""The training losses: cross-entropy on the gold labels, and distillation from a teacher model.

Besides the index of a class, a gold label can have two special values. `NO_LABEL` marks a pair
that has none, such as padding. `NOT_FIRST` marks a non-entailment pair from a two-way corpus, for
which any class but the first (entailment) is correct.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from nli.nn.batch import Batch
from nli.nn.packed import at_least_float32
from nli.text.arrays import NO_LABEL, NOT_FIRST

# A loss takes the logits [pairs, labels] and their batch, and returns the sum over the pairs.
Loss = Callable[[Tensor, Batch], Tensor]

TEACHER_WEIGHT = 0.7  # the weight of the distillation term; the gold label has the rest
# In distillation, the logits of both the teacher and the student (the model being trained) are
# divided by this number, which makes their probabilities more even.
TEMPERATURE = 2


def gold_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Return the cross-entropy of `logits` against the labels of `batch`, summed over the pairs."""
    return _negative_log_likelihood(at_least_float32(logits), batch.label).sum()


def distillation_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Return the distillation loss of `logits`, summed over the pairs of `batch`.

    For a pair that the teacher has scored, this mixes the KL divergence from the teacher's softened
    probabilities with the cross-entropy on the gold label. Any other pair has only the latter.
    """
    assert batch.teacher is not None
    logits = at_least_float32(logits)
    # The teacher's probabilities sum to 1 for a pair that it scored, and to 0 for any other.
    teacher_weight = TEACHER_WEIGHT * batch.teacher.sum(1)
    targets = batch.teacher ** (1 / TEMPERATURE)
    targets = targets / targets.sum(1, keepdim=True).clamp(min=1)  # a row of zeros stays zero

    # A teacher with fewer labels than the student tells only entailment from non-entailment.
    student = logits if targets.shape[1] == logits.shape[1] else _two_way(logits)
    log_probabilities = (student / TEMPERATURE).log_softmax(1)
    divergence = (torch.xlogy(targets, targets) - targets * log_probabilities).sum(1)
    gold = _negative_log_likelihood(logits, batch.label)
    # The squared temperature makes up for how softening shrinks the divergence's gradients.
    return (teacher_weight * TEMPERATURE**2 * divergence + (1 - teacher_weight) * gold).sum()


def is_correct(logits: Tensor, label: Tensor) -> Tensor:
    """Return, for each pair, whether the class with the highest of its `logits` fits `label`."""
    predicted = logits.argmax(1)
    return torch.where(label == NOT_FIRST, predicted > 0, predicted == label)


def _negative_log_likelihood(logits: Tensor, label: Tensor) -> Tensor:
    """Return the cross-entropy of each pair, which is 0 for a pair with no label."""
    log_probabilities = logits.log_softmax(1)
    of_label = log_probabilities.gather(1, label.clamp(min=0)[:, None])[:, 0]
    of_non_entailment = _two_way(log_probabilities)[:, 1]
    return -torch.where(label == NOT_FIRST, of_non_entailment, of_label) * (label != NO_LABEL)


def _two_way(logits: Tensor) -> Tensor:
    """Reduce `logits` to two classes: the first one, and all the others together."""
    return torch.stack([logits[:, 0], logits[:, 1:].logsumexp(1)], 1)
