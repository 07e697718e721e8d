"""Training speed of this checkout against another commit's, by `nli bench` in each, taking turns.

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
    command = [sys.executable, "-m", "nli", "bench", "--json", f"--preset={preset}"]
    command += [f"--features={features.absolute()}"]
    with tempfile.TemporaryDirectory() as other:
        archive = subprocess.check_output(["git", "archive", revision], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", other], input=archive, check=True)
        trees = [Path(other), PROJECT] * turns
        runs = [json.loads(subprocess.check_output(command, cwd=tree)) for tree in trees]
    for task in ("train", "inference"):
        theirs, ours = (median(x[task]["pairs_per_second"] for x in runs[k::2]) for k in (0, 1))
        print(f"{task}: {ours:,.0f} pairs/s here, {theirs:,.0f} at {revision}: {ours / theirs:.2f}")


if __name__ == "__main__":
    typer.run(main)
