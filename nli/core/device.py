"""Where models run."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from nli.core import program
from nli.core.processes import Ranks
from nli.errors import InputError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, MADV_HUGEPAGE = -1, -3, 14  # from glibc's headers


def gpu_count() -> int:
    """`device_count` alone also counts cards whose driver does not match."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def best_device(asked: torch.device | str | None = None) -> torch.device:
    """The one asked for, or this rank's GPU if the machine has any, or the CPU.

    In our own programs, the process is also made ready for it.
    """
    rank = Ranks.current().local_rank
    try:
        device = torch.device(asked or (f"cuda:{rank}" if gpu_count() else "cpu"))
        torch.empty(0, device=device)
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = str(error)[:100].partition("\n")[0]
        raise InputError(f"The device {asked} cannot be used ({cause}). Try cpu.") from None
    if program.started and device.type == "cuda":
        torch.cuda.set_device(device)
    elif program.started:
        _reuse_freed_memory()
        _prefer_onednn()
    return device


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """The process gets its own random state back afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def has_bf16(device: torch.device) -> bool:
    """Whether it multiplies bfloat16 in hardware."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def hardware(device: torch.device) -> str:
    """What a timing was taken on."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"{torch.cpu.get_capabilities()['cpu_name']}, {threads} thread{'s' * (threads > 1)}"


@cache
def _reuse_freed_memory() -> None:
    """By default glibc returns large blocks to the system, and every step faults them in anew.

    Here it keeps all but the very largest. The first half gigabyte, which costs nothing until it
    is used, gets huge pages.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, 2**25)  # the most that it takes
    libc.mallopt(M_TRIM_THRESHOLD, 2**30)
    libc.valloc.restype, size = ctypes.c_void_p, ctypes.c_size_t(2**24)
    blocks = [ctypes.c_void_p(libc.valloc(size)) for _ in range(32)]
    for block in blocks:
        libc.madvise(block, size, MADV_HUGEPAGE)
    for block in blocks:
        libc.free(block)


def _prefer_onednn() -> None:
    """On AMD's chips MKL leaves AVX-512 unused, and oneDNN's float32 product is twice as fast.

    PyTorch sends float32 products to oneDNN only with leave to round them to bfloat16. oneDNN
    rounds only on AMX, which these chips lack, and a trial product makes sure of that.
    """
    cpu = torch.cpu.get_capabilities()
    if not ("AMD" in cpu["cpu_name"] and cpu.get("avx512_bf16")):
        return
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")  # a kernel for each shape
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    matmul.fp32_precision = "bf16"
    trial = torch.full((256, 256), 1 + 2**-20)
    if not torch.equal(trial @ torch.eye(256), trial):
        matmul.fp32_precision = "ieee"
