"""Time and memory of the stages before training, on a corpus and on one ten times as large.

Usage: python -m benchmarks.scale TRAINING_FILE [--pairs 76000]
"""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from benchmarks.scratch import run_stage, set_up, start_stage
from nli.core.files import read_json, write_json
from nli.corpus.pairs import read_split

STAGES = ("prepare", "parse", "embed")
DEV_PAIRS = 300


def new_texts(real: list[str]) -> Iterator[str]:
    """Distinct texts without end: real ones, each with a word swapped for one from another."""
    rng, seen = random.Random(0), set()
    while True:
        words = rng.choice(real).split()
        words[rng.randrange(len(words))] = rng.choice(rng.choice(real).split())
        if (text := " ".join(words)) not in seen:
            seen.add(text)
            yield text


def write_corpus(folder: Path, source: Path, pairs: int) -> None:
    """Three pairs to a premise, as in SNLI. The labels mean nothing."""
    real = read_split(source).pairs
    premises, hypotheses = (new_texts(real[side].to_pylist()) for side in ("premise", "hypothesis"))
    for split, size in {"train": pairs, "dev": DEV_PAIRS}.items():
        with (folder / f"{split}.jsonl").open("w") as file:
            for k in range(size):
                if k % 3 == 0:
                    premise = next(premises)
                row = {"premise": premise, "hypothesis": next(hypotheses), "label": "neutral"}
                print(json.dumps(row), file=file)


def seconds_to_first_step(root: Path) -> float:
    """The first checkpoint follows the first step."""
    params = read_json(root / "params.yaml") | {"train": {"checkpoint_seconds": 0}}
    write_json(root / "params.yaml", params)
    start, process = time.perf_counter(), start_stage(root, "train")
    while not any(root.glob("data/work/train/*.pt")):
        if process.poll() is not None:
            raise SystemExit("The stage train failed.")
        time.sleep(0.05)
    process.kill()
    return time.perf_counter() - start


def main(source: Path, pairs: int = 76_000) -> None:
    totals = []
    for size in (pairs, 10 * pairs):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            write_corpus(root, source, size)
            set_up(root, root)
            figures = {stage: run_stage(root, stage) for stage in STAGES}
            print(f"{size:,} pairs, {read_json(root / 'metrics/parse.json')['texts']:,} texts")
            for stage, (seconds, gigabytes) in figures.items():
                print(f"  {stage:8}{seconds:7.1f} s{gigabytes:6.2f} GB")
            print(f"  The first training step ends after {seconds_to_first_step(root):.1f} s.")
            totals.append(sum(seconds for seconds, _ in figures.values()))
    print(f"Time grows {totals[1] / totals[0]:.1f} times.")


if __name__ == "__main__":
    typer.run(main)
