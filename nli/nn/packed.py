"""Operations on packed lists, in which an index gives each item's group or source.

These plain forms define them, and are what a GPU and the compiler run. Uncompiled on a CPU, where
passes over memory cost as much as the matrix products, `fused` takes over.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

from nli.nn import fused
from nli.nn.batch import Batch, Runs, runs


class Grid(NamedTuple):
    """Every (premise item, hypothesis item) cell of every pair, row by row."""

    row: Tensor  # [cells] an index into the premises' items
    column: Tensor  # [cells] an index into the hypotheses' items
    row_origin: Tensor  # [premise items] plus a column, gives that cell's index
    rows: int
    columns: int

    def transposed(self) -> "Grid":
        """The same cells in the same order, seen from the hypothesis. `cell` does not apply."""
        return Grid(self.column, self.row, self.row_origin[:0], self.columns, self.rows)

    def cell(self, row: Tensor, column: Tensor) -> Tensor:
        return (self.row_origin.take(row) + column).clamp(max=len(self.row) - 1)


def grid(rows: Runs, columns: Runs, size: int) -> Grid:
    cells = runs(columns.length.take(rows.pair), size)  # one run for each row
    first_column = columns.start.take(rows.pair)
    column = (first_column.take(cells.pair) + cells.position).clamp(max=len(columns.pair) - 1)
    return Grid(cells.pair, column, cells.start - first_column, len(rows.pair), len(columns.pair))


def word_grid(batch: Batch) -> Grid:
    return grid(batch.premise.words, batch.hypothesis.words, batch.sizes.words_by_words)


def is_fused(values: Tensor) -> bool:
    return values.is_cpu and not torch.compiler.is_compiling()


def wide(values: Tensor) -> Tensor:
    """At least float32: sums in bfloat16 would lose their small terms."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


class Dropout(nn.Dropout):
    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and is_fused(values)):
            return super().forward(values)
        # The CPU's generator is serial, so each 64 random bits decide four values here.
        bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        chance = bits.view(torch.int16)[: values.numel()].view(values.shape)
        kept = chance >= int(self.p * 2**16) - 2**15
        return values * kept.to(values.dtype).div_(1 - self.p)


def group_sum(values: Tensor, group: Tensor, groups: int) -> Tensor:
    values = wide(values)
    return values.new_zeros(groups, *values.shape[1:]).index_add_(0, group, values)


def group_max(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """An empty group gives 0."""
    index = group.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    empty = values.new_zeros(groups, *values.shape[1:])
    return empty.scatter_reduce(0, index, values, "amax", include_self=False)


def group_softmax(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    weights = (wide(scores) - group_max(scores.detach(), group, groups).take(group)).exp()
    return weights / group_sum(weights, group, groups).index_select(0, group)


def gather_sum(tables: Sequence[Tensor], indices: Sequence[Tensor]) -> Tensor:
    """tables[0][indices[0]] + tables[1][indices[1]] + ..."""
    if is_fused(tables[0]) and len(tables) == 1 and not tables[0].requires_grad:
        return tables[0].index_select(0, indices[0])
    if is_fused(tables[0]):
        return fused.GatherSum.apply(indices, *tables)
    first, *rest = (wide(t).index_select(0, i) for t, i in zip(tables, indices, strict=True))
    return sum(rest, first)


def gather_mix(table: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """(weights[..., None] * table[index]).sum(1)"""
    if is_fused(table):
        return embedding_bag(index, table, mode="sum", per_sample_weights=weights.to(table.dtype))
    return (weights[..., None] * wide(table)[index]).sum(1)


def gather_product(a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
    """a[row] * b[column]"""
    if is_fused(a):
        return fused.GatherProduct.apply(a, row, b.to(a.dtype), column)
    return wide(a).index_select(0, row) * wide(b).index_select(0, column)


def inner_products(p: Tensor, h: Tensor, cells: Grid) -> Tensor:
    """For each cell, its row of `p` times its column of `h`."""
    if is_fused(p):
        return fused.GatherDot.apply(p, cells.row, h.to(p.dtype), cells.column)
    return gather_product(p, cells.row, h, cells.column).sum(1)


def mix(other: Tensor, weights: Tensor, cells: Grid) -> Tensor:
    """For each row of `cells`, the weighted sum of its columns' vectors in `other`."""
    if is_fused(other):
        return fused.GridMix.apply(other, weights.to(other.dtype), *cells[:2], cells.rows)
    return group_sum(weights[:, None] * gather_sum([other], [cells.column]), cells.row, cells.rows)


def add_linear_relu(base: Tensor, x: Tensor, weight: Tensor) -> Tensor:
    """relu(base + x @ weight.T). It may overwrite `base`."""
    if is_fused(x):
        return base.addmm_(x.to(base.dtype), weight.T.to(base.dtype)).relu_()
    return (base + linear(x, weight)).relu()


def tanh_score(x: Tensor, first: Any, last: Any) -> Tensor:
    """last(tanh(first(x))) for two linear layers, up to a constant, which a softmax ignores."""
    if is_fused(x):  # tanh(z) = 2 sigmoid(2z) - 1, and the CPU's sigmoid is three times as fast
        hidden = linear(x, *(2 * weight for weight in first.parameters())).sigmoid_()
        return fused.SigmoidScore.apply(hidden, 2 * last.weight[0].to(hidden.dtype))
    return last(first(x).tanh()).squeeze(1)


def merge(values: Tensor, *groupings: tuple[Tensor, Tensor, int]) -> Sequence[Tensor]:
    """For each (weights, group, groups), the weighted sum of `values` within each group."""
    if is_fused(values):
        weights, group, groups = zip(*groupings, strict=True)
        return fused.Merge.apply(values, group, groups, *(w.to(values.dtype) for w in weights))
    return [group_sum(w[:, None] * values, group, groups) for w, group, groups in groupings]
