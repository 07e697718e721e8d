"""The CPU kernels equal the plain operations, on grids of every size and with any padding."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from nli.nn import fused, packed
from nli.nn.batch import Dataset
from nli.nn.meter import Meter
from tests.support.data import RELATIONS, random_arrays


def grid_of(lengths, padded):
    """Return the word grid of pairs whose premises and hypotheses have these `lengths`."""
    data = Dataset(random_arrays(0, lengths=lengths), RELATIONS)
    pairs = np.arange(len(data))
    return packed.word_grid(data.gather(*data.with_padding(pairs)) if padded else data.batch(pairs))


@pytest.mark.parametrize("small_grid", [0, 10**9], ids=["sparse", "copied"])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    # With 47 by 47 words, the padding has more cells than its one row has columns.
    "lengths",
    [[1, 1], [1, 9], [9, 1], [47, 47], [3, 5, 1, 1, 6, 2], [20, 15] * 20],
    ids=lambda lengths: str(lengths[:6]),
)
def test_attention_and_its_gradients_equal_the_plain_operations(
    lengths, padded, transposed, small_grid, monkeypatch
):
    monkeypatch.setattr(fused, "SMALL_GRID", small_grid)
    cells = grid_of(lengths, padded)
    cells = cells.transposed() if transposed else cells
    torch.manual_seed(0)
    queries = torch.randn(cells.rows, 5, dtype=torch.float64, requires_grad=True)
    keys = torch.randn(cells.columns, 5, dtype=torch.float64, requires_grad=True)

    def scores_outputs_and_gradients():
        scores = packed.inner_products(queries, keys, cells)
        outputs = packed.mix(keys, scores, cells)
        return scores, outputs, torch.autograd.grad(outputs.square().sum(), [queries, keys])

    with torch.sparse.check_sparse_tensor_invariants():
        actual = scores_outputs_and_gradients()
    monkeypatch.setattr(packed, "is_eager_cpu", lambda _: False)
    torch.testing.assert_close(actual, scores_outputs_and_gradients())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_large_grid_works_in_inference_mode_under_autocast_and_the_meter(dtype):
    cells = grid_of([20, 15] * 20, padded=True)
    queries, keys = (torch.randn(count, 64).to(dtype) for count in (cells.rows, cells.columns))
    assert len(cells.row) * 64 > fused.SMALL_GRID
    expected = (queries.float()[cells.row] * keys.float()[cells.column]).sum(1).to(dtype)
    with torch.inference_mode(), torch.autocast("cpu"), Meter():
        actual = packed.inner_products(queries, keys, cells)
    torch.testing.assert_close(actual, expected)


def test_the_sparse_kernel_shows_users_no_warning():
    program = (
        "import torch; from nli.nn import fused; fused.SMALL_GRID = 0; "
        "a, index = torch.ones(2, 3), torch.arange(2); fused.GatherDot.apply(a, index, a, index)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("groups", [3, 256, 70_000])
def test_the_sum_of_a_long_list_equals_the_plain_operation(groups):
    torch.manual_seed(0)
    values, group = torch.randn(fused.LONG_LIST, 32), torch.randint(groups, (fused.LONG_LIST,))
    expected = torch.zeros(groups, 32).index_add_(0, group, values)
    assert torch.equal(packed.group_sum(values, group, groups), expected)
