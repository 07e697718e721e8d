"""`nli bench`: our step and inference against the literal form and a large matrix product.

The contestants take turns on each batch, so that a machine's changing speed affects all alike.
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

from nli.core.device import hardware
from nli.core.progress import progress_bar
from nli.models.base import ModelSettings
from nli.models.build import has_fixed_shapes
from nli.models.cbimpm.bimpm import BiMPM
from nli.models.rhd.model import RHD
from nli.models.settings import SIZES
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

MATRIX_SIDE = {"cpu": 2048, "cuda": 8192}
TURN = {"cpu": 1, "cuda": 50}  # batches between two readings of the clock


@dataclass
class Contestant:
    run: Callable[[np.ndarray], object]
    model: nn.Module
    optimizer: torch.optim.Optimizer | None = None
    uncompiled: Callable[[np.ndarray], object] | None = None  # what the meter can see into
    seconds: float = 0.0

    def figures(self, batches: list[np.ndarray], peak: float) -> dict[str, float]:
        """Speed over all batches. Counts come from another, untimed pass over the first few."""
        (self.uncompiled or self.run)(
            batches[0]
        )  # which makes any optimiser's state, counted below
        with Meter() as meter:
            for pairs in (metered := batches[:20]):
                (self.uncompiled or self.run)(pairs)
        states = self.optimizer.state.values() if self.optimizer else []
        resident = [*self.model.parameters(), *(x for state in states for x in state.values())]
        speed = sum(map(len, batches)) / self.seconds
        figures = {
            "pairs_per_second": speed,
            "peak_megabytes": (meter.peak_bytes + sum(x.nbytes for x in resident)) / 1e6,
        }
        if not has_fixed_shapes(self.model):  # the meter cannot see into a fused LSTM
            return figures
        work = meter.multiply_adds / sum(map(len, metered))
        return figures | {
            "multiply_adds_per_pair": work,
            "share_of_matrix_peak": speed * work / peak,
        }


def benchmark(
    features: Features, settings: ModelSettings, train: TrainSettings, turns: int
) -> dict[str, Any]:
    trainer = assemble(features, Description.of(features, settings), train)
    data, device, step = trainer.data, trainer.device, trainer.update
    contestants = _contestants(trainer.model, settings, step, train)

    rng, size = np.random.default_rng(0), min(train.batch_size, len(data))
    rounds = [
        [rng.choice(len(data), size, replace=False) for _ in range(TURN[device.type])]
        for _ in range(turns)
    ]
    batches = [pairs for turn in rounds for pairs in turn]
    for name, contestant in contestants.items():  # build each shape's kernels before timing
        for pairs in batches[:2] if name.startswith("literal") else batches:
            contestant.run(pairs)

    side = MATRIX_SIDE[device.type]
    # Inference is in float32 whatever training is in, and each is set against its own peak.
    precisions = {
        x: torch.bfloat16 if step.bf16 and "train" in x else torch.float32 for x in contestants
    }
    matrices = {x: torch.randn(side, side, device=device, dtype=x) for x in {*precisions.values()}}
    products = defaultdict(list)
    for turn in progress_bar("Timing", iterable=rounds, leave=False):
        for name, contestant in contestants.items():
            contestant.seconds += _seconds(contestant.run, turn)
            matrix = matrices[precisions[name]]
            products[matrix.dtype].append(_seconds(matrix.matmul, [matrix] * 2) / 2)
    peaks = {name: side**3 / float(np.median(products[x])) for name, x in precisions.items()}

    figures = {name: each.figures(batches, peaks[name]) for name, each in contestants.items()}

    ratios = {
        f"{task}_{name}": figures[task][figure] / figures[f"literal_{task}"][figure]
        for name, figure in {
            "speedup": "pairs_per_second",
            "memory_ratio": "peak_megabytes",
        }.items()
        for task in ("train", "inference")
        if f"literal_{task}" in figures
    }
    return {
        **ratios,
        **figures,
        "matrix_multiply_adds_per_second": peaks["train"],
        "hardware": hardware(device),
        "bf16": step.bf16,
        "compiled": step.compiled,
        "model": settings.name,
        "hidden": settings.hidden,
        "batch_size": size,
        "batches": len(batches),
        "triplet_pairs_per_pair": data.sizes(np.concatenate(batches)).words_by_words
        / (size * len(batches)),
    }


def _literal(model: nn.Module, settings: ModelSettings) -> nn.Module | None:
    changed = settings.model_dump(exclude_defaults=True).keys()
    if isinstance(model, RHD) and changed <= {*SIZES, "window"}:
        return PaddedRHD(model)
    if isinstance(model, BiMPM):
        return BroadcastBiMPM(model)
    return None


def _contestants(
    model: nn.Module, settings: ModelSettings, step: Step, train: TrainSettings
) -> dict[str, Contestant]:
    """Both forms start from the same weights, with the same optimiser and precision."""
    data, literal = step.data, _literal(copy.deepcopy(model), settings)
    eager = (
        Step(model, data, gold_loss, train.model_copy(update={"compile": False}))
        if step.compiled
        else step
    )

    def ours(step: Step) -> Callable[[np.ndarray], object]:
        return lambda pairs: (model.train(), step(pairs, train.lr))

    own = {
        "train": Contestant(ours(step), model, step.optimizer, ours(eager)),
        "inference": Contestant(lambda pairs: predict_logits(model, data, pairs), model),
    }
    if literal is None:  # only the papers' RHD and BiMPMs have one
        return own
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

    return own | {
        "literal_train": Contestant(literal_step, literal, optimizer),
        "literal_inference": Contestant(literal_inference, literal),
    }


def _seconds(run: Callable[[Any], object], inputs: list[Any]) -> float:
    wait = torch.cuda.synchronize if torch.cuda.is_available() else lambda: None
    wait()
    start = time.perf_counter()
    for value in inputs:
        run(value)
    wait()
    return time.perf_counter() - start
