"""torch.compile for a step whose batches take a few fixed shapes."""

import os
import shutil
from collections.abc import Callable, Iterable
from importlib.util import find_spec

import torch
from torch import Tensor

MOST_SHAPES = 16
OLDEST_CARD = 7, 5  # by compute capability


def obstacle(device: torch.device) -> str | None:
    """What keeps this machine from compiling for the device, if anything."""
    on_gpu = device.type == "cuda"
    if on_gpu and torch.cuda.get_device_capability(device) < OLDEST_CARD:
        return "the card is too old for Triton"
    if on_gpu and not find_spec("triton"):
        return "Triton is not installed"
    variable, usual = ("CC", ["gcc", "clang"]) if on_gpu else ("CXX", ["g++", "clang++"])
    if not any(map(shutil.which, os.environ.get(variable, "").split()[:1] or usual)):
        return f"there is no {'C' if on_gpu else 'C++'} compiler"
    return None


def compile_step(step: Callable[..., Tensor], constants: Iterable[Tensor]) -> Callable[..., Tensor]:
    """One graph for each shape, and on a GPU a CUDA graph, which must not copy the `constants`."""
    for each in (constants := list(constants)):
        torch._dynamo.mark_static_address(each)
    mode = "reduce-overhead" if constants[0].is_cuda else None
    compiled = torch.compile(step, fullgraph=True, dynamic=False, mode=mode)
    # DDP's optimiser would cut the graph into several.
    return torch._dynamo.config.patch(optimize_ddp=False, recompile_limit=MOST_SHAPES)(compiled)
