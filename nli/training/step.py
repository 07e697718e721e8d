"""One update: in pieces, over all ranks, and with no wait for the device."""

import math
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from nli.core.device import has_bf16
from nli.core.processes import Ranks
from nli.core.progress import say
from nli.models.build import has_fixed_shapes
from nli.nn.batch import Dataset, Sizes
from nli.nn.compiling import compile_step, why_cannot_compile
from nli.training.buckets import Buckets
from nli.training.loss import Loss, is_right
from nli.training.optimizer import build_optimizer, set_rate
from nli.training.settings import TrainSettings


class Objective(nn.Module):
    """From the indices of some pairs to their summed loss and the number that are right."""

    def __init__(self, model: nn.Module, data: Dataset, loss: Loss, bf16: bool) -> None:
        super().__init__()
        self.model, self.data, self.loss, self.bf16 = model, data, loss, bf16
        self.buckets: Buckets | None = None

    def compile_for(self, buckets: Buckets) -> None:
        """Compile the whole of `totals`, batching included, once for each shape."""
        corpus = (value for value in vars(self.data).values() if isinstance(value, Tensor))
        self.compiled = compile_step(self.totals, corpus)
        self.buckets = buckets

    def forward(self, piece: np.ndarray) -> Tensor:
        data = self.data
        if self.buckets and (fitted := self.buckets.fit(piece)):
            torch.compiler.cudagraph_mark_step_begin()
            return self.compiled(data.index(fitted[0]), fitted[1])
        return self.totals(*data.rounded(piece))

    def totals(self, index: Tensor, sizes: Sizes) -> Tensor:
        batch = self.data.gather(index, sizes)
        with torch.autocast(index.device.type, torch.bfloat16) if self.bf16 else nullcontext():
            logits, _, votes = self.model(batch)
            each = [logits] if votes is None else votes.unbind()
            loss = torch.stack([self.loss(own, batch) for own in each]).mean()
        return torch.stack([loss, is_right(logits, batch.label).sum()])


class Step:
    def __init__(
        self, model: nn.Module, data: Dataset, loss: Loss, settings: TrainSettings
    ) -> None:
        self.data, self.settings, self.ranks = data, settings, Ranks.current()
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        gpu = data.device.type == "cuda"
        bf16 = gpu and has_bf16(data.device)
        self.bf16 = bf16 if settings.bf16 is None else settings.bf16
        compiled = bf16 if settings.compile is None else settings.compile
        self.compiled = compiled and has_fixed_shapes(model)
        if self.compiled and (reason := why_cannot_compile(data.device)):
            say(f"Training uncompiled, since {reason}.")
            self.compiled = False

        self.optimizer = build_optimizer(model, settings)
        self.objective = Objective(model, data, loss, self.bf16)
        self.update = self._update
        if self.compiled:
            share = math.ceil(settings.batch_size / self.ranks.world)
            self.objective.compile_for(Buckets(data, share, settings.budget))
            for weight in self.weights:  # a CUDA graph reuses its outputs, so we add them to these
                weight.grad = torch.zeros_like(weight)
            if gpu and settings.optimizer == "adadelta":  # PyTorch has no fused Adadelta
                self.update = torch.compile(self._update)
        self.ddp = DistributedDataParallel(self.objective) if self.ranks.world > 1 else None

    def __call__(self, pairs: np.ndarray, rate: float) -> Tensor:
        """Update on the mean loss of `pairs`, and return their summed loss and number right."""
        share = pairs[self.ranks.rank :: self.ranks.world]
        # A rank with no share of a short batch runs the filler alone, to join the reduction.
        pieces = list(self.data.pieces(share, self.settings.budget)) or [share]
        totals = torch.zeros(2, dtype=self.weights[0].dtype, device=self.data.device)
        for piece in pieces:
            with self.ddp.no_sync() if self.ddp and piece is not pieces[-1] else nullcontext():
                found = (self.ddp or self.objective)(piece)
                (found[0] * (self.ranks.world / len(pairs))).backward()  # DDP averages the ranks
            totals += found.detach()
        if self.ddp:
            distributed.all_reduce(totals)

        set_rate(self.optimizer, rate)
        self.update()
        self.optimizer.zero_grad(set_to_none=not self.compiled)
        return totals

    def _update(self) -> None:
        if self.settings.clip:
            nn.utils.clip_grad_norm_(self.weights, self.settings.clip)
        self.optimizer.step()
