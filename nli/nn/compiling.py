"""Applies `torch.compile` to a training step whose batches come in a few fixed shapes."""

import os
import shutil
from collections.abc import Callable, Iterable
from importlib.util import find_spec

import torch
from torch import Tensor

MAX_COMPILED_SHAPES = 16
MIN_COMPUTE_CAPABILITY = 7, 5  # the oldest kind of GPU for which a step is compiled


def why_cannot_compile(device: torch.device) -> str | None:
    """Return the reason that this machine cannot compile for `device`, or None if it can."""
    if device.type == "cuda":
        if torch.cuda.get_device_capability(device) < MIN_COMPUTE_CAPABILITY:
            return "the GPU is too old for Triton"
        if not find_spec("triton"):
            return "Triton is not installed"
        language, variable, compilers = "C", "CC", ["gcc", "clang"]
    else:
        language, variable, compilers = "C++", "CXX", ["g++", "clang++"]
    if command := os.environ.get(variable, "").split():
        compilers = [command[0]]
    if not any(map(shutil.which, compilers)):
        return f"there is no {language} compiler"
    return None


def compile_step(step: Callable[..., Tensor], constants: Iterable[Tensor]) -> Callable[..., Tensor]:
    """Compile a function into one graph for each input shape. On a GPU, use CUDA graphs too.

    Args:
        step: The function to compile.
        constants: Large tensors that `step` reads and that never move, such as the corpus. They
            are marked so that a CUDA graph does not copy them on every call.
    """
    # PyTorch has no public name for marking a tensor in this way, or for `optimize_ddp`.
    constants = list(constants)
    for tensor in constants:
        torch._dynamo.mark_static_address(tensor)
    mode = "reduce-overhead" if constants[0].is_cuda else None
    compiled = torch.compile(step, fullgraph=True, dynamic=False, mode=mode)
    # Under DistributedDataParallel, `optimize_ddp` would cut the one graph into several.
    options = torch._dynamo.config.patch(optimize_ddp=False, recompile_limit=MAX_COMPILED_SHAPES)
    return options(compiled)
