"""Training speed of this checkout against another commit's, on the same batches, taking turns.

Usage: python -m benchmarks.against_commit REVISION [--preset snli-cpu]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import typer

PROJECT = Path(__file__).parents[1]
STEPS_IN_A_TURN = 10
WARM_UP = 15  # turns, in which memory and kernels settle as they do early in a run
# Runs in each tree. For each line of input it takes a turn and prints the seconds.
CONTESTANT = f"""
import pathlib, sys, time, numpy
from nli.features.arrays import Features
from nli.project.params import preset_params
from nli.training.trainer import Trainer
params = preset_params(sys.argv[2])
trainer = Trainer(Features.load(pathlib.Path(sys.argv[1])), params.model, params.train)
rng, size = numpy.random.default_rng(0), params.train.batch_size
for _ in sys.stdin:
    batches = [rng.choice(len(trainer.data), size) for _ in range({STEPS_IN_A_TURN})]
    start = time.perf_counter()
    for pairs in batches:
        trainer.step(pairs)
    print(time.perf_counter() - start, flush=True)
"""


def take_turn(process: subprocess.Popen[str]) -> float:
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(
    revision: str,
    preset: str = "snli-cpu",
    features: Path = Path("data/features/training"),
    turns: int = 20,
) -> None:
    command = [sys.executable, "-c", CONTESTANT, str(features.absolute()), preset]

    def start(tree: Path | str) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=tree, stdin=pipe, stdout=pipe, text=True)

    with tempfile.TemporaryDirectory() as other:
        archive = subprocess.check_output(["git", "archive", revision, "nli"], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", other], input=archive, check=True)
        with start(other) as old, start(PROJECT) as new:
            times = [(take_turn(old), take_turn(new)) for _ in range(WARM_UP + turns)][WARM_UP:]
    theirs, ours = (1000 * sum(x) / turns / STEPS_IN_A_TURN for x in zip(*times, strict=True))
    typical = median(a / b for a, b in times)
    print(f"A step takes {theirs:.0f} ms at {revision} and {ours:.0f} ms here.")
    print(f"Speed-up: {theirs / ours:.2f} in all, {typical:.2f} in the median turn.")


if __name__ == "__main__":
    typer.run(main)
