"""Choosing the device that torch runs models on, and tuning the process for it."""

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

# Arguments of `mallopt` and `madvise`, with the values that glibc's headers give them.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, MADV_HUGEPAGE = -1, -3, 14


def gpu_count() -> int:
    """Return the number of CUDA GPUs that torch can use."""
    # `device_count` alone would also count GPUs whose driver does not match this build of torch.
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def best_device(asked: torch.device | str | None = None) -> torch.device:
    """Return the device `asked` for, or by default a GPU if there is one, and otherwise the CPU.

    Under torchrun, each process gets the GPU of its local rank. In this project's own commands
    and stages (see `nli.core.program`), this also tunes the whole process for the device.

    Raises:
        InputError: The device does not exist or cannot be used.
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
    """Seed the CPU's and `device`'s generators with `seed` in the block, and then restore them."""
    # `torch.manual_seed` would also seed every other device, whose generators are not restored.
    is_gpu = device.type == "cuda"
    with torch.random.fork_rng([device] if is_gpu else []):
        torch.default_generator.manual_seed(seed)
        if is_gpu:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


def has_bf16(device: torch.device) -> bool:
    """Return whether `device` has hardware support for bfloat16 matrix products."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def describe_hardware(device: torch.device) -> str:
    """Describe `device` for a report of timings: a GPU's name, or a CPU's name and threads."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    unit = "threads" if threads > 1 else "thread"
    return f"{torch.cpu.get_capabilities()['cpu_name']}, {threads} {unit}"


@cache
def _reuse_freed_memory() -> None:
    """Make glibc's `malloc` keep freed memory for reuse.

    By default it returns large blocks to the system, so that every batch pays for the same page
    faults again. After this call it keeps all blocks of up to 32 MB. The first 512 MB of the heap
    are also marked for huge pages, which costs no memory until they are used.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, 2**25)  # glibc accepts no larger value.
    libc.mallopt(M_TRIM_THRESHOLD, 2**30)
    libc.valloc.restype = ctypes.c_void_p
    size = ctypes.c_size_t(2**24)
    blocks = [ctypes.c_void_p(libc.valloc(size)) for _ in range(32)]
    for block in blocks:
        libc.madvise(block, size, MADV_HUGEPAGE)
    for block in blocks:
        libc.free(block)


def _prefer_onednn() -> None:
    """On AMD's CPUs, make torch multiply float32 matrices with oneDNN, at twice the speed.

    torch's default library, MKL, does not use AVX-512 on these CPUs. torch uses oneDNN for float32
    only if it is allowed to round the inputs to bfloat16. oneDNN in fact rounds only on CPUs with
    Intel's AMX instructions, which AMD's lack. A trial product confirms that nothing is rounded.
    """
    cpu = torch.cpu.get_capabilities()
    if not ("AMD" in cpu["cpu_name"] and cpu.get("avx512_bf16")):
        return
    # oneDNN compiles a kernel for each shape of matrix, and batches have many different shapes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    matmul.fp32_precision = "bf16"
    trial = torch.full((256, 256), 1 + 2**-20)
    if not torch.equal(trial @ torch.eye(256), trial):
        matmul.fp32_precision = "ieee"
