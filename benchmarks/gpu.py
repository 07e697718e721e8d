"""Check that training works on a GPU, and measure its speed.

This runs the GPU tests, the benchmark of `nli bench`, and three short training runs: RHD with its
paper's settings, the same with larger batches, and arcs. It writes the figures to reports/gpu.json.

Usage: python -m benchmarks.gpu [--cpu]

With --cpu it rehearses without a GPU, on a small model and fewer pairs. The GPU tests then skip.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nli.core import program
from nli.core.device import describe_hardware, gpu_count
from nli.core.files import write_json
from nli.core.processes import usable_cores
from nli.nn.scoring import predict_logits
from nli.pipeline.bench.timing import benchmark
from nli.pipeline.params import Params, preset_params
from nli.store.description import Description
from nli.text.arrays import Features
from nli.training.assemble import assemble

FEATURES = Path("data/features/training")
REPORT = Path("reports/gpu.json")
MAX_PAIRS = 20_000  # in each split
EPOCHS = 3
SNLI_PAIRS = 549_367
LARGE_BATCH = {"batch_size": 256, "budget": 100_000}  # The budget keeps such a batch in one part.
MAX_TEST_PROCESSES = 12


def require_features() -> None:
    """Exit with an error message unless the embed stage has written the training arrays."""
    if not FEATURES.is_dir():
        raise SystemExit(f"Error: there is no {FEATURES}. Make it with `dvc repro embed`.")


def run_tests() -> int:
    """Run the GPU tests, and return pytest's exit status."""
    options = ["--confcutdir", "tests/gpu", "tests/gpu", "-q"]
    if not find_spec("transformers"):
        options += ["-k", "not encoder"]
    if find_spec("xdist") and gpu_count():  # Many of the tests compile a model, which is slow.
        processes = min(usable_cores(), MAX_TEST_PROCESSES)
        options += [f"--numprocesses={processes}", "--maxschedchunk=1"]
    return subprocess.call([sys.executable, "-m", "pytest", *options])


def with_teacher(features: Features) -> Features:
    """Return `features` with a teacher's probabilities, using smoothed labels if it has none."""
    train = features.splits["train"]
    if train.teacher is not None:
        return features
    labels = len(features.origin["labels"])
    smoothed = 0.9 * np.eye(labels, dtype=np.float32)[train.label.clip(0)] + 0.1 / labels
    return replace(features, splits=features.splits | {"train": replace(train, teacher=smoothed)})


def short_run(features: Features, params: Params, **changes: int) -> dict[str, Any]:
    """Train the model of `params` on `features` for a few epochs, and return its speed and score.

    Every epoch has the same batches, so all compilation falls in the first. The speed is that of
    the later epochs, and leaves out scoring the dev set and saving checkpoints.

    Args:
        features: The pairs to train on and to score.
        params: The settings of the model and of its training.
        changes: Training settings to override.
    """
    settings = params.train.model_copy(update={"epochs": EPOCHS, **changes})
    trainer = assemble(features, Description.of(features, params.model), settings)
    order = np.random.default_rng(settings.seed).permutation(len(trainer.data))
    seconds, losses = [], []
    for _ in range(EPOCHS):
        began = time.perf_counter()
        for start in range(0, len(order), settings.batch_size):
            trainer.step(order[start : start + settings.batch_size])
        losses.append(trainer.totals[0].item() / len(order))  # This waits for the GPU to finish.
        seconds.append(time.perf_counter() - began)
        trainer.totals.zero_()
    speed = len(order) / float(np.mean(seconds[1:]))
    dev = trainer.dev[0]
    predicted = predict_logits(trainer.model, dev).argmax(1)
    return {
        "hardware": describe_hardware(trainer.device),
        "pairs": len(order),
        "batch_size": settings.batch_size,
        "pairs_per_second": speed,
        "extrapolated_snli_epoch_seconds": SNLI_PAIRS / speed,
        "epoch_seconds": seconds,
        "train_loss": losses,
        "dev_accuracy": (predicted == dev.label[:-1].cpu()).float().mean().item(),
    }


def main(on_cpu: bool) -> None:
    """Run the tests and the measurements, as a small rehearsal if `on_cpu` is true."""
    if not (on_cpu or gpu_count()):
        raise SystemExit(
            "Error: there is no CUDA GPU here. To rehearse without one, run "
            "`python -m benchmarks.gpu --cpu`."
        )
    require_features()
    features, rhd, arcs = Features.load(FEATURES), preset_params("snli"), preset_params("ready")
    max_pairs = MAX_PAIRS // 40 if on_cpu else MAX_PAIRS
    for split, arrays in features.splits.items():
        features.splits[split] = arrays.select(slice(max_pairs))
    if on_cpu:
        rhd = rhd.model_copy(update={"model": preset_params("sample").model})
    test_status = run_tests()
    figures: dict[str, Any] = {
        "torch": torch.__version__,
        "gpu_tests_passed": test_status == 0 and not on_cpu,
    }
    for name, measure in {
        "benchmark": lambda: benchmark(features, rhd.model, rhd.train, turns=2),
        "short_run": lambda: short_run(features, rhd),
        "large_batches": lambda: short_run(features, rhd, **LARGE_BATCH),
        "arcs": lambda: short_run(with_teacher(features), arcs),
    }.items():
        figures[name] = measure()
        write_json(REPORT, figures)  # Saved at once, in case the next measurement fails.
    print(json.dumps(figures, indent=2), f"These figures are in {REPORT}.", sep="\n")
    raise SystemExit(test_status)


if __name__ == "__main__":
    program.start()
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cpu", action="store_true", help="Rehearse without a GPU.")
    main(options.parse_args().cpu)
