"""From a batch's logits to their summed loss."""

from collections.abc import Callable

import torch
from torch import Tensor

from nli.nn.batch import Batch
from nli.nn.packed import at_least_float32
from nli.text.arrays import NO_LABEL, NOT_FIRST

Loss = Callable[[Tensor, Batch], Tensor]
TEACHERS_SHARE, TEMPERATURE = 0.7, 2


def gold_loss(logits: Tensor, batch: Batch) -> Tensor:
    return _surprise(at_least_float32(logits), batch.label).sum()


def taught_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Where the teacher has answered, the divergence from its softened answer counts most."""
    assert batch.teacher is not None
    logits, soft = at_least_float32(logits), batch.teacher ** (1 / TEMPERATURE)
    share = TEACHERS_SHARE * batch.teacher.sum(1)
    soft = soft / soft.sum(1, keepdim=True).clamp(min=1)  # a row of zeros stays so
    own = logits if soft.shape[1] == logits.shape[1] else _two_way(logits)
    divergence = (torch.xlogy(soft, soft) - soft * (own / TEMPERATURE).log_softmax(1)).sum(1)
    gold = _surprise(logits, batch.label)
    return (share * TEMPERATURE**2 * divergence + (1 - share) * gold).sum()


def is_right(logits: Tensor, label: Tensor) -> Tensor:
    answer = logits.argmax(1)
    return torch.where(label == NOT_FIRST, answer > 0, answer == label)


def _surprise(logits: Tensor, label: Tensor) -> Tensor:
    chances = logits.log_softmax(1)
    named = chances.gather(1, label.clamp(min=0)[:, None])[:, 0]
    return -torch.where(label == NOT_FIRST, _two_way(chances)[:, 1], named) * (label != NO_LABEL)


def _two_way(logits: Tensor) -> Tensor:
    return torch.stack([logits[:, 0], logits[:, 1:].logsumexp(1)], 1)
