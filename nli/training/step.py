"""One optimizer step: the forward pass, the backward pass and the update of the weights.

In distributed training, each process (a rank) takes an equal part of the batch. A part that needs
too much memory is split into micro-batches, whose gradients are accumulated. The step itself
never reads a value back from the GPU, so the CPU can run ahead and prepare the next one.
"""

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
from nli.training.loss import Loss, is_correct
from nli.training.optimizer import build_optimizer, set_learning_rate
from nli.training.settings import TrainSettings


class Objective(nn.Module):
    """The forward pass of training: it gathers a micro-batch, runs the model and scores it.

    These are one module so that they can be compiled together, and wrapped together for
    distributed training.

    Args:
        model: The model to train.
        data: The training data.
        loss: The loss function.
        bf16: Whether to run the model under bfloat16 autocast.
    """

    def __init__(self, model: nn.Module, data: Dataset, loss: Loss, bf16: bool) -> None:
        super().__init__()
        self.model, self.data, self.loss, self.bf16 = model, data, loss, bf16
        self.buckets: Buckets | None = None

    def compile_for(self, buckets: Buckets) -> None:
        """Compile `totals`, including its gathering of the batch, for each shape in `buckets`."""
        data_tensors = (value for value in vars(self.data).values() if isinstance(value, Tensor))
        self.compiled = compile_step(self.totals, data_tensors)
        self.buckets = buckets

    def forward(self, pairs: np.ndarray) -> Tensor:
        """Return [summed loss, number of correct predictions] for the indices `pairs`.

        Pairs that are too large for every compiled shape run uncompiled.
        """
        fitted = self.buckets.fit(pairs) if self.buckets else None
        if fitted is None:
            return self.totals(*self.data.with_padding(pairs))
        padded_pairs, sizes = fitted
        torch.compiler.cudagraph_mark_step_begin()
        return self.compiled(self.data.index(padded_pairs), sizes)

    def totals(self, index: Tensor, sizes: Sizes) -> Tensor:
        """Return [summed loss, number of correct predictions] for `data.gather(index, sizes)`."""
        batch = self.data.gather(index, sizes)
        with torch.autocast(index.device.type, torch.bfloat16) if self.bf16 else nullcontext():
            logits, _, member_logits = self.model(batch)
            # Each member of an ensemble trains on its own loss, and those losses are averaged.
            members = [logits] if member_logits is None else member_logits.unbind()
            loss = torch.stack([self.loss(member, batch) for member in members]).mean()
        return torch.stack([loss, is_correct(logits, batch.label).sum()])


class Step:
    """A callable that takes one optimizer step on a batch of training pairs.

    Args:
        model: The model to train, on the same device as `data`.
        data: The training data.
        loss: The loss function.
        settings: The training settings.

    Attributes:
        weights: The model's trainable parameters.
        optimizer: The optimizer of those weights.
        bf16: Whether the model runs under bfloat16 autocast.
        compiled: Whether the forward and backward passes are compiled.
    """

    def __init__(
        self, model: nn.Module, data: Dataset, loss: Loss, settings: TrainSettings
    ) -> None:
        self.data, self.settings, self.ranks = data, settings, Ranks.current()
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        on_gpu = data.device.type == "cuda"
        # Unless the settings say otherwise, a GPU that has bfloat16 uses both it and compilation.
        gpu_has_bf16 = on_gpu and has_bf16(data.device)
        self.bf16 = gpu_has_bf16 if settings.bf16 is None else settings.bf16
        should_compile = gpu_has_bf16 if settings.compile is None else settings.compile
        self.compiled = should_compile and has_fixed_shapes(model)
        if self.compiled and (reason := why_cannot_compile(data.device)):
            say(f"Training will run uncompiled, since {reason}.")
            self.compiled = False

        self.optimizer = build_optimizer(model, settings)
        self.objective = Objective(model, data, loss, self.bf16)
        self.update_weights = self._clip_and_update
        if self.compiled:
            pairs_per_rank = math.ceil(settings.batch_size / self.ranks.world_size)
            self.objective.compile_for(Buckets(data, pairs_per_rank, settings.budget))
            # A CUDA graph overwrites its outputs each time that it runs. So give every weight a
            # gradient tensor of its own, to which the graph's outputs are added.
            for weight in self.weights:
                weight.grad = torch.zeros_like(weight)
            if on_gpu and settings.optimizer == "adadelta":  # PyTorch has no fused Adadelta
                self.update_weights = torch.compile(self._clip_and_update)
        self.ddp = DistributedDataParallel(self.objective) if self.ranks.world_size > 1 else None

    def __call__(self, pairs: np.ndarray, rate: float) -> Tensor:
        """Update the weights on the mean loss of one batch.

        Args:
            pairs: The indices of the batch's pairs. Every rank must be given the whole batch.
            rate: The learning rate.

        Returns:
            [summed loss, number of correct predictions] over all ranks, on the device.
        """
        rank_pairs = pairs[self.ranks.rank :: self.ranks.world_size]
        # A short batch can leave a rank with no pairs. That rank still runs an empty micro-batch,
        # because every rank must take part in averaging the gradients.
        micro_batches = list(self.data.micro_batches(rank_pairs, self.settings.budget)) or [
            rank_pairs
        ]
        # DistributedDataParallel divides the gradients by the number of ranks, so undo that.
        loss_scale = self.ranks.world_size / len(pairs)
        totals = torch.zeros(2, dtype=self.weights[0].dtype, device=self.data.device)
        for micro_batch in micro_batches:
            is_last = micro_batch is micro_batches[-1]  # only then do the ranks exchange gradients
            with self.ddp.no_sync() if self.ddp and not is_last else nullcontext():
                loss_and_correct = (self.ddp or self.objective)(micro_batch)
                (loss_and_correct[0] * loss_scale).backward()
            totals += loss_and_correct.detach()
        if self.ddp:
            distributed.all_reduce(totals)

        set_learning_rate(self.optimizer, rate)
        self.update_weights()
        self.optimizer.zero_grad(set_to_none=not self.compiled)
        return totals

    def _clip_and_update(self) -> None:
        if self.settings.clip:
            nn.utils.clip_grad_norm_(self.weights, self.settings.clip)
        self.optimizer.step()
