"""torch.compile for a step whose batches take a few fixed shapes."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

MOST_SHAPES = 16


def compile_step(step: Callable[..., Tensor], constants: Iterable[Tensor]) -> Callable[..., Tensor]:
    """One graph for each shape, and on a GPU a CUDA graph, which must not copy the `constants`."""
    for each in (constants := list(constants)):
        torch._dynamo.mark_static_address(each)
    mode = "reduce-overhead" if constants[0].is_cuda else None
    compiled = torch.compile(step, fullgraph=True, dynamic=False, mode=mode)
    # DDP's optimiser would cut the graph into several.
    return torch._dynamo.config.patch(optimize_ddp=False, recompile_limit=MOST_SHAPES)(compiled)
