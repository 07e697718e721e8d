"""Prove the GPU path: its tests, the benchmark, and a short run at the paper's width.

Usage: python -m benchmarks.gpu [--cpu]

With --cpu it rehearses everything but the GPU's tests, narrowly.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

from nli.core import program
from nli.core.device import gpu_count, hardware
from nli.core.files import write_json
from nli.pipeline.bench.timing import benchmark
from nli.pipeline.params import Params, preset_params
from nli.store.description import Description
from nli.text.arrays import Features
from nli.training.assemble import assemble

FEATURES, FIGURES = Path("data/features/training"), Path("reports/gpu.json")
MOST_PAIRS, EPOCHS = 20_000, 3
# The slowest to compile, and much like those that stay. `pytest tests/gpu` runs all.
SKIPPED = "not (never_waits and adam) and not (resumes and adam) and not encoder"


def short_run(features: Features, params: Params) -> dict[str, Any]:
    """The first epoch compiles, so the speed is that of the later ones, dev scoring included."""
    description = Description.of(features, params.model)
    trainer = assemble(features, description, params.train.model_copy(update={"epochs": 1}))
    with tempfile.TemporaryDirectory() as scratch:
        trainer.run(checkpoint := Path(scratch, "checkpoint.pt"))
        trainer.settings = trainer.settings.model_copy(update={"epochs": EPOCHS})
        began = time.perf_counter()
        trainer.run(checkpoint)
    return {
        "hardware": hardware(trainer.device),
        "pairs": len(trainer.data),
        "pairs_per_second": (EPOCHS - 1) * len(trainer.data) / (time.perf_counter() - began),
        "epochs": trainer.history.epochs,
    }


def main(on_cpu: bool) -> None:
    if not (on_cpu or gpu_count()):
        raise SystemExit("Error: there is no CUDA GPU here.")
    if not FEATURES.is_dir():
        raise SystemExit(f"Error: there is no {FEATURES}. Make it with `dvc repro embed`.")
    features, params = Features.load(FEATURES), preset_params("snli")
    most = MOST_PAIRS // 40 if on_cpu else MOST_PAIRS
    features.splits.update({x: arrays.select(slice(most)) for x, arrays in features.splits.items()})
    if on_cpu:
        params = params.model_copy(update={"model": preset_params("sample").model})
    tests = "--confcutdir", "tests/gpu", "tests/gpu", "-q", "-k", SKIPPED
    failed = subprocess.call([sys.executable, "-m", "pytest", *tests])
    figures: dict[str, Any] = {
        "torch": torch.__version__,
        "gpu_tests_passed": not (failed or on_cpu),
    }
    for name, measure in {
        "benchmark": lambda: benchmark(features, params.model, params.train, turns=2),
        "short_run": lambda: short_run(features, params),
    }.items():
        figures[name] = measure()
        write_json(FIGURES, figures)  # so that a later failure loses none
    print(json.dumps(figures, indent=2), f"These are in {FIGURES}.", sep="\n")
    raise SystemExit(failed)


if __name__ == "__main__":
    program.start()
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cpu", action="store_true")
    main(options.parse_args().cpu)
