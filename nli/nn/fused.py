"""Fast CPU implementations of the operations in `nli.nn.packed`, with hand-written gradients.

They make fewer passes over memory than the plain implementations, and keep fewer tensors for the
backward pass. Most rely on `embedding_bag`, which gathers rows, weights them and adds them up in
a single pass. Every sum here has a fixed order, which keeps training repeatable.

Call these through `nli.nn.packed`, whose functions document the arguments and their shapes.
"""

import warnings
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import embedding_bag

# To gather from several tables in one pass, they must first be copied into one. Tables that
# together take more than this many bytes are read one by one instead.
LARGEST_COPY = 2**28
# Up to this many multiplications, copying each cell's two vectors is faster than building a
# sparse matrix of the cells.
SMALL_GRID = 2**16
# From this many items on, it pays to use a method that takes longer to set up but less time for
# each item.
LONG_LIST = 512

# PyTorch warns once in each process that compressed sparse row (CSR) tensors are in beta. Users
# can do nothing about that, so make the process's first such tensor here, with the warning off.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
    torch.zeros(1, 1, device="cpu").to_sparse_csr()


def _gather_sum(
    tables: Sequence[Tensor], indices: Sequence[Tensor], weights: Tensor | None = None
) -> Tensor:
    """Return the sum over k of `tables[k][indices[k]]`, each times `weights[:, k]` if given."""
    starts = accumulate(map(len, tables), initial=0)
    bags = torch.stack([index + start for index, start in zip(indices, starts, strict=False)], 1)
    return embedding_bag(bags, torch.cat(list(tables)), mode="sum", per_sample_weights=weights)


def sum_by_group(
    values: Tensor,
    group: Tensor,
    groups: int,
    weights: Tensor | None = None,
    index: Tensor | None = None,
) -> Tensor:
    """Return the sum of the items in each group, as [groups, width]. `values` gets no gradient.

    Args:
        values: A matrix whose rows are the items.
        group: [items] The group that each item belongs to.
        groups: The number of groups.
        weights: [items] If given, a multiplier for each item.
        index: [items] If given, the row of `values` that each item is. Otherwise item k is row k.
    """
    if len(group) < LONG_LIST:
        order = group.argsort(stable=True)
    else:  # NumPy sorts integers of up to 16 bits by radix, which is faster on a long list
        narrow_group = group.numpy().astype(np.min_scalar_type(groups))
        order = torch.from_numpy(narrow_group.argsort(kind="stable"))
    counts = group.bincount(minlength=groups)
    starts = counts.cumsum(0) - counts
    weights = None if weights is None else weights.take(order)
    rows = order if index is None else index.take(order)
    return embedding_bag(rows, values.detach(), starts, mode="sum", per_sample_weights=weights)


def _gather_dot(a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
    """Return the dot product of `a[row[k]]` and `b[column[k]]` for each cell k of a grid.

    The cells must be listed row by row or column by column, as a `Grid` and its transpose list
    them. `sampled_addmm` then computes just those entries of `a @ b.T`, without copying any row.
    """
    dtype = torch.promote_types(a.dtype, torch.float32)  # `sampled_addmm` does not take bfloat16
    if len(row) * a.shape[1] <= SMALL_GRID:
        left, right = a.index_select(0, row).to(dtype), b.index_select(0, column)
        return left.mul_(right).sum(1).to(a.dtype)
    rows, columns = row.numpy(), column.numpy()
    if (rows[1:] < rows[:-1]).any():  # the cells are listed column by column
        a, b, rows, columns = b, a, columns, rows
    # A sparse matrix must not list an entry twice, but a grid's padding repeats its last cell.
    # So compute that cell once, and copy the result to the repeats.
    repeats = np.count_nonzero((rows == rows[-1]) & (columns == columns[-1])) - 1
    distinct = len(rows) - int(repeats)
    wanted_entries = torch.sparse_csr_tensor(
        torch.from_numpy(rows[:distinct].searchsorted(np.arange(len(a) + 1))),
        torch.from_numpy(columns[:distinct]),
        torch.zeros(distinct, dtype=dtype),
        size=(len(a), len(b)),
        # Checking the indices is slow, so it is off unless the caller turns it on, as tests do.
        check_invariants=torch.sparse.check_sparse_tensor_invariants.is_enabled(),
    )
    left, right = a.detach().to(dtype), b.detach().to(dtype).T
    products = torch.sparse.sampled_addmm(wanted_entries, left, right, beta=0).values()
    return torch.cat([products, products[-1:].expand(len(rows) - distinct)]).to(a.dtype)


class GatherSum(Function):
    """The CPU implementation of `packed.gather_sum`."""

    @staticmethod
    def forward(ctx: Any, indices: Sequence[Tensor], *tables: Tensor) -> Tensor:
        """Return the sum over k of `tables[k][indices[k]]`."""
        ctx.groupings = list(zip(indices, map(len, tables), strict=True))
        if sum(table.nbytes for table in tables) <= LARGEST_COPY:
            return _gather_sum(tables, indices)
        total = tables[0].index_select(0, indices[0])
        for table, index in zip(tables[1:], indices[1:], strict=True):
            total += table.index_select(0, index)
        return total

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """Return each table's gradient, given the result's gradient `grad`."""
        return None, *(sum_by_group(grad, *grouping) for grouping in ctx.groupings)


class GatherProduct(Function):
    """The CPU implementation of `packed.gather_product`. It does not keep the gathered rows."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
        """Return `a[row] * b[column]`."""
        ctx.save_for_backward(a, row, b, column)
        return a.index_select(0, row).mul_(b.index_select(0, column))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of `a` and `b`, given the result's gradient `grad`."""
        a, row, b, column = ctx.saved_tensors
        scratch = b.index_select(0, column).mul_(grad)
        grad_a = sum_by_group(scratch, row, len(a))
        torch.index_select(a, 0, row, out=scratch).mul_(grad)
        return grad_a, None, sum_by_group(scratch, column, len(b)), None


class GatherDot(Function):
    """The CPU implementation of `packed.inner_products`."""

    @staticmethod
    def forward(ctx: Any, a: Tensor, row: Tensor, b: Tensor, column: Tensor) -> Tensor:
        """Return `(a[row] * b[column]).sum(1)`, where `row` and `column` are those of a grid."""
        ctx.save_for_backward(a, row, b, column)
        return _gather_dot(a, row, b, column)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of `a` and `b`, given the result's gradient `grad`."""
        a, row, b, column = ctx.saved_tensors
        grad_a = sum_by_group(b, row, len(a), grad, column)
        return grad_a, None, sum_by_group(a, column, len(b), grad, row), None


class GridMix(Function):
    """The CPU implementation of `packed.mix`."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor, weights: Tensor, row: Tensor, column: Tensor, rows: int
    ) -> Tensor:
        """Sum `weights[:, None] * table[column]` by `row`, for a grid with `rows` rows."""
        ctx.save_for_backward(table, weights, row, column)
        return sum_by_group(table, row, rows, weights, column)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of `table` and `weights`, given the result's gradient `grad`."""
        table, weights, row, column = ctx.saved_tensors
        grad_table = sum_by_group(grad, column, len(table), weights, row)
        return grad_table, _gather_dot(grad, row, table, column), None, None, None


class MatrixVectorProduct(Function):
    """The last layer of `packed.tanh_score` on a CPU, which has a single output."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, vector: Tensor) -> Tensor:
        """Return `matrix @ vector`."""
        ctx.save_for_backward(matrix, vector)
        return matrix @ vector

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        """Return the gradients of `matrix` and `vector`, given the result's gradient `grad`."""
        matrix, vector = ctx.saved_tensors
        return grad[:, None] * vector, grad @ matrix


class WeightedGroupSums(Function):
    """The CPU implementation of `packed.weighted_group_sums`."""

    @staticmethod
    def forward(
        ctx: Any, values: Tensor, group: Sequence[Tensor], groups: Sequence[int], *weights: Tensor
    ) -> tuple[Tensor, ...]:
        """For each k, sum `weights[k][:, None] * values` by `group[k]`, into `groups[k]` rows."""
        ctx.group = group
        ctx.save_for_backward(values, *weights)
        groupings = zip(group, groups, weights, strict=True)
        return tuple(sum_by_group(values, *grouping) for grouping in groupings)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of `values` and `weights`, given the results' gradients `grads`."""
        values, *weights = ctx.saved_tensors
        grad_weights = [
            grad.index_select(0, group).mul_(values).sum(1)
            for grad, group in zip(grads, ctx.group, strict=True)
        ]
        return _gather_sum(grads, ctx.group, torch.stack(weights, 1)), None, None, *grad_weights
