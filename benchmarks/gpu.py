"""Check that training works on a GPU, and measure its speed.

This runs the GPU tests, the benchmark of `nli bench`, and a short training run of RHD at its
paper's width. It writes the figures to reports/gpu.json.

Usage: python -m benchmarks.gpu [--cpu]

With --cpu it rehearses without a GPU, on a small model and fewer pairs. The GPU tests then skip.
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
from nli.core.device import describe_hardware, gpu_count
from nli.core.files import write_json
from nli.pipeline.bench.timing import benchmark
from nli.pipeline.params import Params, preset_params
from nli.store.description import Description
from nli.text.arrays import Features
from nli.training.assemble import assemble

FEATURES = Path("data/features/training")
REPORT = Path("reports/gpu.json")
MAX_PAIRS = 20_000  # in each split
EPOCHS = 3
# This leaves out the tests that are slowest to compile, which are much like the others.
# `pytest tests/gpu` runs all of them.
TEST_FILTER = "not (never_waits and adam) and not (resumes and adam) and not encoder"


def require_features() -> None:
    """Exit with an error message unless the embed stage has written the training arrays."""
    if not FEATURES.is_dir():
        raise SystemExit(f"Error: there is no {FEATURES}. Make it with `dvc repro embed`.")


def short_run(features: Features, params: Params) -> dict[str, Any]:
    """Train the model of `params` on `features` for a few epochs, and return its speed and scores.

    The first epoch includes compilation, so only the later ones are timed. The time includes
    scoring the dev set.
    """
    description = Description.of(features, params.model)
    trainer = assemble(features, description, params.train.model_copy(update={"epochs": 1}))
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = Path(scratch, "checkpoint.pt")
        trainer.run(checkpoint)
        trainer.settings = trainer.settings.model_copy(update={"epochs": EPOCHS})
        began = time.perf_counter()
        trainer.run(checkpoint)
    return {
        "hardware": describe_hardware(trainer.device),
        "pairs": len(trainer.data),
        "pairs_per_second": (EPOCHS - 1) * len(trainer.data) / (time.perf_counter() - began),
        "epochs": trainer.history.epochs,
    }


def main(on_cpu: bool) -> None:
    """Run the tests and both measurements, as a small rehearsal if `on_cpu` is true."""
    if not (on_cpu or gpu_count()):
        raise SystemExit(
            "Error: there is no CUDA GPU here. To rehearse without one, run "
            "`python -m benchmarks.gpu --cpu`."
        )
    require_features()
    features, params = Features.load(FEATURES), preset_params("snli")
    max_pairs = MAX_PAIRS // 40 if on_cpu else MAX_PAIRS
    for split, arrays in features.splits.items():
        features.splits[split] = arrays.select(slice(max_pairs))
    if on_cpu:
        params = params.model_copy(update={"model": preset_params("sample").model})
    tests = "--confcutdir", "tests/gpu", "tests/gpu", "-q", "-k", TEST_FILTER
    test_status = subprocess.call([sys.executable, "-m", "pytest", *tests])
    figures: dict[str, Any] = {
        "torch": torch.__version__,
        "gpu_tests_passed": test_status == 0 and not on_cpu,
    }
    for name, measure in {
        "benchmark": lambda: benchmark(features, params.model, params.train, turns=2),
        "short_run": lambda: short_run(features, params),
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
