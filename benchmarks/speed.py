"""Times each feature through each interface, beside the int8 peers on the same cores. For Linux.

Usage: python -m benchmarks.speed SNLI_TEST MULTINLI_DEV [--only PART]
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks import interfaces
from benchmarks.interfaces import NLI, Cores
from benchmarks.peer import PEERS, Peer
from benchmarks.scratch import set_up
from nli.corpus.pairs import read_split

# Each peer reads a sample of this many pairs. It shares no work between pairs, so that is enough.
PEER_SAMPLES = {"small": 3000, "minilm": 600}
SINGLE_REQUESTS = 800  # The number of pairs in the jobs that send one request after another.
REPEATS = 2  # Each command runs this many times, and its fastest run counts.
PARTS = ["files", "python", "one", "http", "cold", "stages", "memory"]


class Benchmark:
    """Each of `PARTS` is a method that prints its figures.

    Args:
        root: A temporary folder for the files.
        model: The name of our model.
        snli: SNLI's test file, whose pairs are short.
        multinli: MultiNLI's dev file, whose pairs are longer.
    """

    def __init__(self, root: Path, model: str, snli: Path, multinli: Path) -> None:
        self.root, self.model, self.cores = root, model, sorted(os.sched_getaffinity(0))[:2]
        self.one_core = self.cores[:1]
        short, long = (
            read_split(file).pairs.select(["premise", "hypothesis", "label"]).to_pylist()
            for file in (snli, multinli)
        )
        self.rows = {
            "SNLI": short,
            "unshared": _unshared(short),
            "MultiNLI": long,
            "one": short[:1],
        }
        for name, rows in list(self.rows.items()):
            for use, size in (PEER_SAMPLES | {"singly": SINGLE_REQUESTS}).items():
                self.rows[f"{name} {use}"] = random.Random(0).sample(rows, min(size, len(rows)))
        for name, rows in self.rows.items():
            _write(self.file(name), rows)

    def file(self, name: str) -> Path:
        """Return the file of the pairs called `name`."""
        return self.root / f"{name}.jsonl"

    def command(self, job: str, name: str) -> list[object]:
        """Return the command that runs `job`, a peer or a subcommand, on the pairs `name`."""
        output = self.root / "out.jsonl"
        if job in PEERS:
            return [sys.executable, "-m", "benchmarks.peer", job, self.file(name), output]
        options = ["-o", output] if job == "predict" else []
        return [*NLI, job, self.file(name), "--model", self.model, *options]

    @cache  # noqa: B019
    def seconds(self, job: str, name: str, core_count: int) -> float:
        """Return the best time of `job` on the pairs `name`, with `core_count` cores."""
        command, cores = self.command(job, name), self.cores[:core_count]
        return min(interfaces.seconds(command, cores) for _ in range(REPEATS))

    def rate(self, job: str, name: str, core_count: int) -> float:
        """Return pairs a second from file to file, leaving out the time for a file of one pair."""
        name = f"{name} {job}" if job in PEERS else name
        loading = self.seconds(job, "one", core_count)
        return len(self.rows[name]) / (self.seconds(job, name, core_count) - loading)

    def report(self, what: str, name: str, cores: Cores, rate: float) -> None:
        """Print a table row with our `rate` for `what`, and each peer's on the same pairs."""
        cells = [what, name, str(len(cores)), f"{rate:,.0f}"]
        for peer in PEERS:
            peer_rate = self.rate(peer, name, len(cores))
            cells += [f"{peer_rate:,.0f}", f"{rate / peer_rate:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)

    def files(self) -> None:
        """Time the commands from file to file."""
        for cores in self.one_core, self.cores:
            for name in "SNLI", "unshared", "MultiNLI":
                self.report("`nli predict`", name, cores, self.rate("predict", name, len(cores)))
        for job in "evaluate", "explain":
            self.report(f"`nli {job}`", "SNLI", self.cores, self.rate(job, "SNLI", len(self.cores)))

    def python(self) -> None:
        """Time one call of a loaded `Predictor` on many pairs."""
        for method, name, cores in (
            ("predict", "unshared", self.one_core),
            ("predict", "MultiNLI", self.cores),
            ("explain", "unshared", self.one_core),
        ):
            taken = interfaces.in_python(self.model, method, self.file(name), cores, singly=False)
            self.report(f"`Predictor.{method}`", name, cores, len(self.rows[name]) / taken)

    def one(self) -> None:
        """Time calls with a single pair."""
        for name in "unshared", "MultiNLI":
            _write(few := self.file("few"), self.rows[name][:300])
            for model in self.model, *PEERS:
                taken = interfaces.in_python(model, "predict", few, self.one_core, singly=True)
                print(f"One pair in Python, {name}, {model}: {1000 * taken:.2f} ms")

    def http(self) -> None:
        """Time the server on one core, with its clients on the other."""
        with interfaces.serving(self.model, self.one_core) as port:
            os.sched_setaffinity(0, self.cores[-1:])
            interfaces.over_http(port, "/predict", self.file("one"), 1, 1)
            for route, name, clients, size in (
                ("/predict", "unshared", 1, 500),
                ("/predict", "unshared", 32, 1),
                ("/predict", "unshared singly", 1, 1),
                ("/explain", "unshared singly", 1, 10),
            ):
                taken = interfaces.over_http(port, route, self.file(name), clients, size)
                rate = len(self.rows[name]) / taken
                self.report(f"`POST {route}`: {clients} x {size}", "unshared", self.one_core, rate)
            os.sched_setaffinity(0, self.cores)

    def cold(self) -> None:
        """Time a new process that answers one pair."""
        pair = ["-p", "A dog runs.", "-h", "An animal moves."]
        commands = {self.model: [*NLI, "predict", "--model", self.model, *pair]}
        for name, command in (
            commands | {peer: self.command(peer, "one") for peer in PEERS}
        ).items():
            taken = min(interfaces.seconds(command, self.cores) for _ in range(5))
            peak = interfaces.peak_megabytes(command, self.cores)
            print(f"From a cold process, {name}: {taken:.2f} s, {peak:.0f} MB")

    def stages(self) -> None:
        """Time the stages that prepare data, on SNLI's test pairs."""
        (corpus := self.root / "corpus").mkdir()
        _write(corpus / "train.jsonl", self.rows["SNLI"])
        set_up(self.root, corpus)
        for stage in "prepare parse tag augment teach embed".split():
            command = [sys.executable, "-m", f"stages.{stage}"]
            taken = interfaces.seconds(command, self.cores, cwd=self.root)
            print(f"{stage}, on SNLI: {taken:.1f} s")

    def memory(self) -> None:
        """Measure one worker's memory on SNLI's pairs, repeated with a new word in each."""
        for size in 5000, 500_000:
            rows = enumerate(islice(cycle(self.rows["SNLI"]), size))
            varied = (row | {"hypothesis": f"{row['hypothesis']} w{k}"} for k, row in rows)
            _write(self.file("many"), varied)
            peak = interfaces.peak_megabytes(self.command("predict", "many"), self.one_core)
            print(f"Peak memory at {size:,} pairs: {peak:.0f} MB")


def _unshared(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return rows among which no passage occurs twice."""
    seen, kept = set[str](), []
    for row in rows:
        if seen.isdisjoint(texts := {row["premise"], row["hypothesis"]}):
            seen |= texts
            kept.append(row)
    return kept


def _write(file: Path, rows: Iterable[dict[str, Any]]) -> None:
    with file.open("w") as lines:
        lines.writelines(f"{json.dumps(row)}\n" for row in rows)


def main(
    snli: Path,
    multinli: Path,
    model: str = "ready",
    only: Annotated[list[str] | None, typer.Option(help=f"Any of {', '.join(PARTS)}.")] = None,
) -> None:
    """Time a model on SNLI's test file and MultiNLI's dev file, and print Markdown."""
    for peer in PEERS:
        Peer(peer)  # This exports it, the first time.
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), model, snli, multinli)
        print("| Job | Pairs | Cores | Pairs a second | Small | Ratio | MiniLM2 | Ratio |")
        for part in only or PARTS:
            getattr(benchmark, part)()


if __name__ == "__main__":
    typer.run(main)
