"""Counts the arithmetic and the memory that PyTorch uses, for benchmarks and tests."""

import weakref
from typing import Any

import torch

# PyTorch has no public module for dispatch modes. Prediction and training never import this file.
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

MATRIX_PRODUCTS = {"mm", "addmm", "addmm_", "bmm"}


class Meter(TorchDispatchMode):
    """A context manager that measures the PyTorch operations that run inside it.

    Attributes:
        multiply_adds: The number of multiply-adds in all dense matrix products so far.
        bytes: The memory of the tensors that were created inside it and are still alive.
        peak_bytes: The largest value that `bytes` has had.
    """

    def __init__(self) -> None:
        super().__init__()
        self.multiply_adds = self.bytes = self.peak_bytes = 0

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Run the operation `op` on `args` and `kwargs`, and count what it uses."""
        # In inference mode, a composite operation such as `linear` arrives as one call. Break it
        # into its basic operations, each of which then comes through this method.
        with self:
            result = op.decompose(*args, **(kwargs or {}))
        if result is not NotImplemented:
            return result
        result = op(*args, **(kwargs or {}))
        if op.overloadpacket.__name__ in MATRIX_PRODUCTS:
            self.multiply_adds += args[-2].numel() * args[-1].shape[-1]
        input_storages = _storages((args, kwargs))
        for address, storage in _storages(result).items():
            if address not in input_storages:  # a view or an in-place result takes no new memory
                self._add_bytes(storage.nbytes())
                weakref.finalize(storage, self._add_bytes, -storage.nbytes())
        return result

    def _add_bytes(self, change: int) -> None:
        self.bytes += change
        self.peak_bytes = max(self.peak_bytes, self.bytes)


def _storages(values: Any) -> dict[int, torch.UntypedStorage]:
    """Return the storage of each dense tensor that is nested in `values`, by its address."""
    storages = (
        value.untyped_storage()
        for value in tree_leaves(values)
        if isinstance(value, torch.Tensor) and value.layout == torch.strided
    )
    return {storage.data_ptr(): storage for storage in storages}
