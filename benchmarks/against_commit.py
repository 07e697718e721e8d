"""Compare the training and inference speed of this checkout with that of another commit.

It runs `nli bench` in each, taking turns, so that a change in the machine's speed affects both.

Usage: python -m benchmarks.against_commit REVISION [--preset snli-cpu]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import typer

from benchmarks.scratch import PROJECT


def main(
    revision: str,
    preset: str = "snli-cpu",
    features: Path = Path("data/features/training"),
    turns: int = 3,
) -> None:
    """Print the median speed of this checkout and of another commit, and their ratio.

    Args:
        revision: The other commit, which must have the command `nli bench`.
        preset: The preset whose model is timed.
        features: The folder of training arrays that the embed stage wrote.
        turns: How many times to run the benchmark in each of the two.
    """
    command = [sys.executable, "-m", "nli", "bench", "--json", f"--preset={preset}"]
    command.append(f"--features={features.absolute()}")
    their_runs, our_runs = [], []
    with tempfile.TemporaryDirectory() as other_checkout:
        archive = subprocess.check_output(["git", "archive", revision], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", other_checkout], input=archive, check=True)
        for _ in range(turns):
            their_runs.append(json.loads(subprocess.check_output(command, cwd=other_checkout)))
            our_runs.append(json.loads(subprocess.check_output(command, cwd=PROJECT)))
    for task in ("train", "inference"):
        theirs = median(run[task]["pairs_per_second"] for run in their_runs)
        ours = median(run[task]["pairs_per_second"] for run in our_runs)
        print(f"{task}: {ours:,.0f} pairs/s here, {theirs:,.0f} at {revision}: {ours / theirs:.2f}")


if __name__ == "__main__":
    typer.run(main)
