"""Tensor operations on packed lists, which hold the items of all passages end to end.

In a packed list, a tensor of indices says which group (such as a passage) each item belongs to,
or which row of another tensor it comes from. This takes the place of a padded batch dimension.

Most functions here have two branches that compute the same result. The plain branch defines the
operation, and is what a GPU and `torch.compile` run. The other branch calls `nli.nn.fused`. It
runs uncompiled on a CPU, where passes over memory cost as much as the matrix products do.

Shape letters: C is the number of cells in a `Grid`, and D is the width of a vector.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

from nli.nn import fused
from nli.nn.batch import Batch, Runs, runs


class Grid(NamedTuple):
    """Every combination of a premise item with a hypothesis item of the same pair.

    Each premise-hypothesis pair has a matrix with a row for each premise item (usually a word)
    and a column for each hypothesis item. An entry of that matrix is called a cell. A grid lists
    the cells of all pairs in a batch, row by row, with any padding cells at the end.

    Attributes:
        row: [C] For each cell, an index into the items of all premises.
        column: [C] For each cell, an index into the items of all hypotheses.
        row_origin: [rows] An offset for each row. Adding a column to it gives that cell's index.
        rows: The number of items in all premises.
        columns: The number of items in all hypotheses.
    """

    row: Tensor
    column: Tensor
    row_origin: Tensor
    rows: int
    columns: int

    def transposed(self) -> "Grid":
        """Return the same cells in the same order, with the hypotheses' items as the rows.

        The cells of the result are not listed row by row, so its `cell` method must not be used.
        """
        return Grid(self.column, self.row, self.row_origin[:0], self.columns, self.rows)

    def cell(self, row: Tensor, column: Tensor) -> Tensor:
        """Return the index of the cell at each `row` and `column`, which must be of one pair."""
        # The clamp keeps the indices of padding cells in bounds.
        return (self.row_origin.take(row) + column).clamp(max=len(self.row) - 1)


def grid(rows: Runs, columns: Runs, size: int) -> Grid:
    """Return the grid that combines each pair's premise items with its hypothesis items.

    Args:
        rows: The layout of the premises' items.
        columns: The layout of the hypotheses' items.
        size: The number of cells, including any padding.
    """
    cells = runs(columns.length.take(rows.pair), size)  # one run of cells for each row
    first_column = columns.start.take(rows.pair)
    column = (first_column.take(cells.pair) + cells.position).clamp(max=len(columns.pair) - 1)
    return Grid(cells.pair, column, cells.start - first_column, len(rows.pair), len(columns.pair))


def word_grid(batch: Batch) -> Grid:
    """Return the grid of premise words by hypothesis words for `batch`."""
    return grid(batch.premise.words, batch.hypothesis.words, batch.sizes.words_by_words)


def is_eager_cpu(values: Tensor) -> bool:
    """Return whether `values` are on a CPU in uncompiled code, where `nli.nn.fused` is used."""
    return values.is_cpu and not torch.compiler.is_compiling()


def at_least_float32(values: Tensor) -> Tensor:
    """Return `values` in float32 or wider, because a sum in bfloat16 loses its small terms."""
    return values.to(torch.promote_types(values.dtype, torch.float32))


class Dropout(nn.Dropout):
    """A replacement for `nn.Dropout` that draws its mask faster on a CPU."""

    def forward(self, values: Tensor) -> Tensor:
        """In training, zero a random part of `values` and scale the rest to keep the mean."""
        if not (self.training and self.p and is_eager_cpu(values)):
            return super().forward(values)
        # The CPU's random generator uses one thread, so draw few numbers: each random 64-bit
        # integer is read as four 16-bit integers, and each of those keeps or drops one value.
        bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
        kept = draws >= int(self.p * 2**16) - 2**15
        return values * kept.to(values.dtype).div_(1 - self.p)


def group_sum(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """Return the sum of each group's values, as [groups, ...], in at least float32.

    Args:
        values: [items, ...] The values to add up.
        group: [items] The group that each item belongs to.
        groups: The number of groups.
    """
    values = at_least_float32(values)
    # Where no gradient is needed, the fused kernel adds up many wide rows twice as fast.
    if is_eager_cpu(values) and values.dim() == 2 and not values.requires_grad:
        items, width = values.shape
        if items >= fused.LONG_LIST and width >= 32:
            return fused.sum_by_group(values, group, groups)
    return values.new_zeros(groups, *values.shape[1:]).index_add_(0, group, values)


def group_max(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """Return the element-wise maximum of each group, as [groups, ...]. An empty group gives 0.

    Args:
        values: [items, ...] The values to take the maximum of.
        group: [items] The group that each item belongs to.
        groups: The number of groups.
    """
    index = group.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    zeros = values.new_zeros(groups, *values.shape[1:])
    return zeros.scatter_reduce(0, index, values, "amax", include_self=False)


def group_softmax(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    """Return the softmax of the scores within each group, as [items].

    Args:
        scores: [items] A score for each item.
        group: [items] The group that each item belongs to.
        groups: The number of groups.
    """
    largest = group_max(scores.detach(), group, groups).take(group)
    weights = (at_least_float32(scores) - largest).exp()
    return weights / group_sum(weights, group, groups).index_select(0, group)


def gather_sum(tables: Sequence[Tensor], indices: Sequence[Tensor]) -> Tensor:
    """Return `tables[0][indices[0]] + tables[1][indices[1]] + ...`, as [items, D].

    Args:
        tables: Matrices of the same width D.
        indices: For each table, [items] the rows to take from it.
    """
    if is_eager_cpu(tables[0]) and len(tables) == 1 and not tables[0].requires_grad:
        return tables[0].index_select(0, indices[0])
    if is_eager_cpu(tables[0]):
        return fused.GatherSum.apply(indices, *tables)
    first, *rest = (
        at_least_float32(table).index_select(0, index)
        for table, index in zip(tables, indices, strict=True)
    )
    return sum(rest, first)


def gather_mix(table: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """Return a weighted sum of K rows of a table for each item, as [items, D].

    Args:
        table: [rows, D] The vectors to choose from.
        index: [items, K] The rows that each item adds up.
        weights: [items, K] The weight of each of those rows.
    """
    if is_eager_cpu(table):
        return embedding_bag(index, table, mode="sum", per_sample_weights=weights.to(table.dtype))
    return (weights[..., None] * at_least_float32(table)[index]).sum(1)


def gather_product(a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
    """Return the element-wise product `a[row] * b[column]`, as [items, D].

    Args:
        a: A matrix of width D.
        row: [items] The rows to take from `a`.
        b: Another matrix of width D.
        column: [items] The rows to take from `b`.
    """
    if is_eager_cpu(a):
        return fused.GatherProduct.apply(a, row, b.to(a.dtype), column)
    return at_least_float32(a).index_select(0, row) * at_least_float32(b).index_select(0, column)


def inner_products(premise: Tensor, hypothesis: Tensor, cells: Grid) -> Tensor:
    """Return the dot product of each cell's premise vector and hypothesis vector, as [C].

    Args:
        premise: [rows, D] A vector for each row of the grid.
        hypothesis: [columns, D] A vector for each column of the grid.
        cells: The grid.
    """
    if is_eager_cpu(premise):
        return fused.GatherDot.apply(premise, cells.row, hypothesis.to(premise.dtype), cells.column)
    return gather_product(premise, cells.row, hypothesis, cells.column).sum(1)


def mix(vectors: Tensor, weights: Tensor, cells: Grid) -> Tensor:
    """Return, for each row of a grid, the weighted sum of its columns' vectors, as [rows, D].

    This is the step of attention that applies the weights to the values.

    Args:
        vectors: [columns, D] A vector for each column of the grid.
        weights: [C] A weight for each cell.
        cells: The grid.
    """
    if is_eager_cpu(vectors):
        weights = weights.to(vectors.dtype)
        return fused.GridMix.apply(vectors, weights, cells.row, cells.column, cells.rows)
    weighted = weights[:, None] * gather_sum([vectors], [cells.column])
    return group_sum(weighted, cells.row, cells.rows)


def add_linear_relu(base: Tensor, inputs: Tensor, weight: Tensor) -> Tensor:
    """Return `relu(base + inputs @ weight.T)`.

    Args:
        base: [items, D] The term to add. It may be overwritten, so do not use it afterwards.
        inputs: [items, input width] The input of the linear layer.
        weight: [D, input width] The weight of the linear layer.
    """
    if is_eager_cpu(inputs):
        return base.addmm_(inputs.to(base.dtype), weight.T.to(base.dtype)).relu_()
    return (base + linear(inputs, weight)).relu()


def tanh_score(inputs: Tensor, first: Any, last: Any) -> Tensor:
    """Return the scores `last(tanh(first(inputs)))`, as [items], for use in a softmax.

    On a CPU all scores are shifted by the same constant, which a softmax ignores.

    Args:
        inputs: [items, D] The vectors to score.
        first: The hidden `nn.Linear` layer.
        last: An `nn.Linear` layer with one output.
    """
    if is_eager_cpu(inputs):
        # tanh(z) = 2 sigmoid(2z) - 1, and on a CPU sigmoid is three times as fast as tanh.
        hidden = linear(inputs, *(2 * weight for weight in first.parameters())).sigmoid_()
        return fused.MatrixVectorProduct.apply(hidden, 2 * last.weight[0].to(hidden.dtype))
    return last(first(inputs).tanh()).squeeze(1)


def weighted_group_sums(values: Tensor, *groupings: tuple[Tensor, Tensor, int]) -> Sequence[Tensor]:
    """Return the weighted sum of each group's values, as [groups, D], for each way of grouping.

    Args:
        values: [items, D] The vectors to add up.
        groupings: Each is (weights, group, groups): [items] the weight of each item, [items] the
            group that each item belongs to, and the number of groups.
    """
    if is_eager_cpu(values):
        all_weights, group, groups = zip(*groupings, strict=True)
        cast_weights = (weights.to(values.dtype) for weights in all_weights)
        return fused.WeightedGroupSums.apply(values, group, groups, *cast_weights)
    return [
        group_sum(weights[:, None] * values, group, groups) for weights, group, groups in groupings
    ]
