"""Counting what PyTorch really executes."""

import weakref
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

MATRIX_PRODUCTS = {"mm", "addmm", "addmm_", "bmm"}


class Meter(TorchDispatchMode):
    """Within it: the multiply-adds of matrix products, and the peak bytes of new tensors."""

    def __init__(self) -> None:
        super().__init__()
        self.multiply_adds = self.bytes = self.peak_bytes = 0

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with self:  # in inference mode, an operation such as `linear` arrives whole
            if (parts := op.decompose(*args, **(kwargs or {}))) is not NotImplemented:
                return parts
        result = op(*args, **(kwargs or {}))
        if op.overloadpacket.__name__ in MATRIX_PRODUCTS:
            self.multiply_adds += args[-2].numel() * args[-1].shape[-1]
        given = _storages((args, kwargs))
        for key, storage in _storages(result).items():
            if key not in given:
                self._count(storage.nbytes())
                weakref.finalize(storage, self._count, -storage.nbytes())
        return result

    def _count(self, change: int) -> None:
        self.bytes += change
        self.peak_bytes = max(self.peak_bytes, self.bytes)


def _storages(values: Any) -> dict[int, torch.UntypedStorage]:
    storages = (x.untyped_storage() for x in tree_leaves(values) if isinstance(x, torch.Tensor))
    return {storage.data_ptr(): storage for storage in storages}
