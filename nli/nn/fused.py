"""The CPU's forms of the operations in `packed`: fewer passes over memory, and less kept.

`embedding_bag` gathers, weights and adds rows in one pass, so it serves as the fused kernel.
Every sum here has a fixed order, which keeps training repeatable.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import embedding_bag

LARGEST_COPY = 2**28  # bytes; one pass needs the tables copied end to end


def _gather_sum(
    tables: Sequence[Tensor], indices: Sequence[Tensor], weights: Tensor | None = None
) -> Tensor:
    starts = accumulate(map(len, tables), initial=0)
    bags = torch.stack([index + start for index, start in zip(indices, starts, strict=False)], 1)
    return embedding_bag(bags, torch.cat(list(tables)), mode="sum", per_sample_weights=weights)


def _group_sum(
    values: Tensor,
    group: Tensor,
    groups: int,
    weights: Tensor | None = None,
    index: Tensor | None = None,
) -> Tensor:
    """Of `values`, or of `values[index]`."""
    order = group.argsort(stable=True)
    counts = group.bincount(minlength=groups)
    weights = None if weights is None else weights.take(order)
    starts = counts.cumsum(0) - counts
    rows = order if index is None else index.take(order)
    return embedding_bag(rows, values.detach(), starts, mode="sum", per_sample_weights=weights)


def _gather_dot(a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
    """The gradient of a bag's weights is this very product, with no rows copied."""
    return torch.ops.aten._embedding_bag_per_sample_weights_backward(a, b, column, row[:1], row, 0)


class GatherSum(Function):
    @staticmethod
    def forward(ctx: Any, indices: Sequence[Tensor], *tables: Tensor) -> Tensor:
        ctx.groupings = list(zip(indices, map(len, tables), strict=True))
        if sum(table.nbytes for table in tables) <= LARGEST_COPY:
            return _gather_sum(tables, indices)
        total = tables[0].index_select(0, indices[0])
        for table, index in zip(tables[1:], indices[1:], strict=True):
            total += table.index_select(0, index)
        return total

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, *(_group_sum(grad, *grouping) for grouping in ctx.groupings)


class GatherProduct(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
        ctx.save_for_backward(a, row, b, column)
        return a.index_select(0, row).mul_(b.index_select(0, column))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, row, b, column = ctx.saved_tensors
        scratch = b.index_select(0, column).mul_(grad)
        grad_a = _group_sum(scratch, row, len(a))
        torch.index_select(a, 0, row, out=scratch).mul_(grad)
        return grad_a, None, _group_sum(scratch, column, len(b)), None


class GatherDot(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
        ctx.save_for_backward(a, row, b, column)
        return _gather_dot(a, row, b, column)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, row, b, column = ctx.saved_tensors
        grad_a = _group_sum(b, row, len(a), grad, column)
        return grad_a, None, _group_sum(a, column, len(b), grad, row), None


class GridMix(Function):
    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weights: Tensor, row: Tensor, column: Tensor, rows: int
    ) -> Tensor:
        ctx.save_for_backward(table, weights, row, column)
        return _group_sum(table, row, rows, weights, column)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        table, weights, row, column = ctx.saved_tensors
        grad_table = _group_sum(grad, column, len(table), weights, row)
        return grad_table, _gather_dot(grad, row, table, column), None, None, None


class SigmoidScore(Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, last: Tensor) -> Tensor:
        ctx.save_for_backward(hidden, last)
        return hidden @ last

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        hidden, last = ctx.saved_tensors
        return grad[:, None] * last, grad @ hidden


class Merge(Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, group: Sequence[Tensor], groups: Sequence[int], *weights: Tensor
    ) -> tuple[Tensor, ...]:
        ctx.group = group
        ctx.save_for_backward(values, *weights)
        return tuple(_group_sum(values, *each) for each in zip(group, groups, weights, strict=True))

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        values, *weights = ctx.saved_tensors
        grad_weights = [
            grad.index_select(0, group).mul_(values).sum(1)
            for grad, group in zip(grads, ctx.group, strict=True)
        ]
        return _gather_sum(grads, ctx.group, torch.stack(weights, 1)), None, None, *grad_weights
