"""Measures the speed and the memory of a model's training step and inference, for `nli bench`.

The figures are set against two references. The "literal form" is the same model written plainly
with padded tensors. The "matrix peak" is the rate of multiply-adds that this machine reaches in
one large matrix product, which is about the most that any model could reach.

The workloads take turns on the same batches, so that a change in the machine's speed during the
run affects all of them alike.
"""

import copy
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from nli.core.device import describe_hardware
from nli.core.progress import progress_bar
from nli.models.base import ModelSettings
from nli.models.build import has_fixed_shapes
from nli.models.cbimpm.bimpm import BiMPM
from nli.models.rhd.model import RHD
from nli.models.settings import SIZE_SETTINGS
from nli.nn.meter import Meter
from nli.nn.scoring import predict_logits
from nli.pipeline.bench.broadcast import BroadcastBiMPM
from nli.pipeline.bench.padded import PaddedRHD
from nli.store.description import Description
from nli.text.arrays import Features
from nli.training.assemble import assemble
from nli.training.loss import gold_loss
from nli.training.optimizer import build_optimizer
from nli.training.settings import TrainSettings
from nli.training.step import Step

MATRIX_SIDE = {"cpu": 2048, "cuda": 8192}  # of the square matrix that measures the matrix peak
BATCHES_PER_TURN = {"cpu": 1, "cuda": 50}  # a turn is the work between two readings of the clock
METERED_BATCHES = 20  # memory and multiply-adds are counted on at most this many batches

RunBatch = Callable[[np.ndarray], object]  # takes the indices of one batch's pairs


@dataclass
class Workload:
    """One thing to time: training or inference, with the project's model or its literal form.

    Attributes:
        run: The function that processes one batch.
        model: The model that it runs, whose weights count toward its memory.
        optimizer: The optimizer that it uses, if any, whose state counts toward its memory.
        uncompiled: An uncompiled version of `run`, because `Meter` cannot count compiled code.
        seconds: The total time of its turns so far.
    """

    run: RunBatch
    model: nn.Module
    optimizer: torch.optim.Optimizer | None = None
    uncompiled: RunBatch | None = None
    seconds: float = 0.0

    def figures(self, batches: list[np.ndarray], matrix_peak: float) -> dict[str, float]:
        """Return this workload's speed, peak memory and amount of arithmetic.

        Memory and arithmetic are counted in an extra, untimed pass over the first few batches.

        Args:
            batches: All the batches that were timed.
            matrix_peak: The multiply-adds a second of a large matrix product.
        """
        run = self.uncompiled or self.run
        run(batches[0])  # create any optimizer state first, so that it is not counted twice
        metered_batches = batches[:METERED_BATCHES]
        with Meter() as meter:
            for pairs in metered_batches:
                run(pairs)
        long_lived: list[torch.Tensor] = list(self.model.parameters())
        if self.optimizer:
            for state in self.optimizer.state.values():
                long_lived += state.values()
        peak_bytes = meter.peak_bytes + sum(tensor.nbytes for tensor in long_lived)

        speed = sum(map(len, batches)) / self.seconds
        figures = {"pairs_per_second": speed, "peak_megabytes": peak_bytes / 1e6}
        # This leaves out the models with an LSTM, whose fused kernel hides its matrix products
        # from the meter, and with them the models that have a pretrained encoder.
        if has_fixed_shapes(self.model):
            multiply_adds = meter.multiply_adds / sum(map(len, metered_batches))
            figures["multiply_adds_per_pair"] = multiply_adds
            figures["share_of_matrix_peak"] = speed * multiply_adds / matrix_peak
        return figures


def benchmark(
    features: Features, settings: ModelSettings, train: TrainSettings, turns: int
) -> dict[str, Any]:
    """Time a newly initialised model on random batches of training pairs.

    Args:
        features: The prepared data, whose training split supplies the batches.
        settings: The settings of the model to time.
        train: The training settings, which give the batch size, optimizer and precision.
        turns: How many turns each workload gets.

    Returns:
        What `nli bench --json` prints. "train" and "inference" hold `Workload.figures`. If the
        model has a literal form, "literal_train" and "literal_inference" hold that form's figures,
        and the keys ending in "_speedup" and "_memory_ratio" divide ours by those. The other keys
        describe the run. Among them, "triplet_pairs_per_pair" is the mean of a premise's length
        times its hypothesis's length, in words.
    """
    trainer = assemble(features, Description.of(features, settings), train)
    data, device, step = trainer.data, trainer.device, trainer.update
    workloads = _workloads(trainer.model, settings, step, train)

    rng, size = np.random.default_rng(0), min(train.batch_size, len(data))
    batches_by_turn = [
        [rng.choice(len(data), size, replace=False) for _ in range(BATCHES_PER_TURN[device.type])]
        for _ in range(turns)
    ]
    batches = [pairs for turn in batches_by_turn for pairs in turn]
    # Warm up, so that the kernels for each batch shape are built before the timing starts.
    for name, workload in workloads.items():
        for pairs in batches[:2] if name.startswith("literal") else batches:
            workload.run(pairs)

    peaks = _take_turns(workloads, batches_by_turn, device, step.bf16)
    figures = {name: workload.figures(batches, peaks[name]) for name, workload in workloads.items()}

    ratios = {}
    if "literal_train" in figures:
        for ratio, figure in (("speedup", "pairs_per_second"), ("memory_ratio", "peak_megabytes")):
            for task in ("train", "inference"):
                ours, literal = figures[task], figures[f"literal_{task}"]
                ratios[f"{task}_{ratio}"] = ours[figure] / literal[figure]
    all_pairs = np.concatenate(batches)
    return {
        **ratios,
        **figures,
        "matrix_multiply_adds_per_second": peaks["train"],
        "hardware": describe_hardware(device),
        "bf16": step.bf16,
        "compiled": step.compiled,
        "model": settings.name,
        "hidden": settings.hidden,
        "batch_size": size,
        "batches": len(batches),
        "triplet_pairs_per_pair": data.sizes(all_pairs).words_by_words / len(all_pairs),
    }


def _take_turns(
    workloads: dict[str, Workload],
    batches_by_turn: list[list[np.ndarray]],
    device: torch.device,
    bf16: bool,
) -> dict[str, float]:
    """Add each turn's time to each workload's `seconds`, and return each one's matrix peak.

    Inference is always in float32, while training is in bfloat16 if `bf16` is true. Each workload
    is set against a matrix product in its own precision, which is timed after each of its turns.
    """
    side = MATRIX_SIDE[device.type]
    dtypes = {
        name: torch.bfloat16 if bf16 and "train" in name else torch.float32 for name in workloads
    }
    matrices = {
        dtype: torch.randn(side, side, device=device, dtype=dtype) for dtype in set(dtypes.values())
    }
    product_seconds = defaultdict(list)
    for batches in progress_bar("Timing", iterable=batches_by_turn, leave=False):
        for name, workload in workloads.items():
            workload.seconds += _seconds(workload.run, batches)
            matrix = matrices[dtypes[name]]
            product_seconds[matrix.dtype].append(_seconds(matrix.matmul, [matrix, matrix]) / 2)
    return {
        name: side**3 / float(np.median(product_seconds[dtype])) for name, dtype in dtypes.items()
    }


def _literal_form(model: nn.Module, settings: ModelSettings) -> nn.Module | None:
    """Return the plain, padded implementation of `model`, or None if there is none.

    Only BiMPM, CBiMPM and the RHD models of the paper have one.
    """
    changed_settings = settings.model_dump(exclude_defaults=True).keys()
    if isinstance(model, RHD) and changed_settings <= {*SIZE_SETTINGS, "window"}:
        return PaddedRHD(model)
    if isinstance(model, BiMPM):
        return BroadcastBiMPM(model)
    return None


def _workloads(
    model: nn.Module, settings: ModelSettings, step: Step, train: TrainSettings
) -> dict[str, Workload]:
    """Return the workloads by name: training and inference, and the same for any literal form.

    Both forms start from the same weights, and use the same kind of optimizer and precision.
    """
    data, literal = step.data, _literal_form(copy.deepcopy(model), settings)
    uncompiled_step = step
    if step.compiled:
        uncompiled_step = Step(model, data, gold_loss, train.model_copy(update={"compile": False}))

    def train_with(chosen_step: Step) -> RunBatch:
        def run(pairs: np.ndarray) -> None:
            model.train()  # the inference workload leaves the model in evaluation mode
            chosen_step(pairs, train.lr)

        return run

    workloads = {
        "train": Workload(train_with(step), model, step.optimizer, train_with(uncompiled_step)),
        "inference": Workload(lambda pairs: predict_logits(model, data, pairs), model),
    }
    if literal is None:
        return workloads
    optimizer = build_optimizer(literal, train)

    def literal_step(pairs: np.ndarray) -> None:
        batch = data.batch(pairs)
        with torch.autocast(data.device.type, torch.bfloat16, enabled=step.bf16):
            loss = gold_loss(literal.train()(batch), batch) / len(pairs)
        loss.backward()
        if train.clip:
            nn.utils.clip_grad_norm_(literal.parameters(), train.clip)
        optimizer.step()
        optimizer.zero_grad()

    @torch.no_grad()
    def literal_inference(pairs: np.ndarray) -> torch.Tensor:
        return literal.eval()(data.batch(pairs)).cpu()

    workloads["literal_train"] = Workload(literal_step, literal, optimizer)
    workloads["literal_inference"] = Workload(literal_inference, literal)
    return workloads


def _seconds(run: Callable[[Any], object], inputs: list[Any]) -> float:
    """Return the time that it takes to call `run` on each of `inputs`, including any GPU work."""
    wait_for_gpu = torch.cuda.synchronize if torch.cuda.is_available() else lambda: None
    wait_for_gpu()
    start = time.perf_counter()
    for value in inputs:
        run(value)
    wait_for_gpu()
    return time.perf_counter() - start
