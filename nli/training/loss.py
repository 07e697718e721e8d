"""From a batch's logits to their summed loss."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import cross_entropy

from nli.features.batch import Batch

Loss = Callable[[Tensor, Batch], Tensor]


def gold_loss(logits: Tensor, batch: Batch) -> Tensor:
    return cross_entropy(logits, batch.label, reduction="sum")
