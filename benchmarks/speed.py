"""Each feature through each interface, beside the int8 peer on the same cores. For Linux.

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
from benchmarks.peer import SCRIPT, Peer
from benchmarks.scratch import set_up
from nli.corpus.pairs import read_split

PEER = [sys.executable, "-m", "benchmarks.peer"]
PEER_SAMPLE = 800  # pairs, since it is slow and reads each by itself
PARTS = ["files", "python", "one", "http", "cold", "stages", "memory"]


class Benchmark:
    def __init__(self, root: Path, model: str, snli: Path, multinli: Path) -> None:
        self.root, self.model, self.cores = root, model, sorted(os.sched_getaffinity(0))[:2]
        self.one_core = self.cores[:1]
        short, long = (
            read_split(x).pairs.select(["premise", "hypothesis", "label"]).to_pylist()
            for x in (snli, multinli)
        )
        self.rows = {
            "SNLI": short,
            "unshared": _unshared(short),
            "MultiNLI": long,
            "one": short[:1],
        }
        for name, rows in self.rows.items():
            _write(self.file(name), rows)
            _write(
                self.file(f"{name} sample"),
                random.Random(0).sample(rows, min(PEER_SAMPLE, len(rows))),
            )

    def file(self, name: str) -> Path:
        return self.root / f"{name}.jsonl"

    def command(self, verb: str, name: str) -> list[object]:
        output = ["-o", self.root / "out.jsonl"] if verb == "predict" else []
        return [*NLI, verb, self.file(name), "--model", self.model, *output]

    @cache  # noqa: B019
    def rate(self, verb: str, name: str, count: int) -> float:
        """Pairs a second from file to file, less the time that a file of one pair takes."""
        size = len(self.rows[name])
        commands = self.command(verb, name), self.command(verb, "one")
        if verb == "peer":
            size, output = min(size, PEER_SAMPLE), self.root / "out.jsonl"
            commands = (
                [*PEER, self.file(f"{name} sample"), output],
                [*PEER, self.file("one"), output],
            )
        whole, loading = (interfaces.seconds(x, self.cores[:count]) for x in commands)
        return size / (whole - loading)

    def report(self, what: str, name: str, cores: Cores, rate: float) -> None:
        peer = self.rate("peer", name, len(cores))
        print(f"| {what} | {name} | {len(cores)} | {rate:,.0f} | {peer:,.0f} | {rate / peer:.1f} |")

    def files(self) -> None:
        for cores in self.one_core, self.cores:
            for name in "SNLI", "unshared", "MultiNLI":
                self.report("`nli predict`", name, cores, self.rate("predict", name, len(cores)))
        for verb in "evaluate", "explain":
            self.report(
                f"`nli {verb}`", "SNLI", self.cores, self.rate(verb, "SNLI", len(self.cores))
            )

    def python(self) -> None:
        for method, name, cores in (
            ("predict", "unshared", self.one_core),
            ("predict", "MultiNLI", self.cores),
            ("explain", "unshared", self.one_core),
        ):
            taken = interfaces.in_python(self.model, method, self.file(name), cores, singly=False)
            self.report(f"`Predictor.{method}`", name, cores, len(self.rows[name]) / taken)

    def one(self) -> None:
        for name in "unshared", "MultiNLI":
            _write(few := self.file("few"), self.rows[name][:200])
            ours, theirs = (
                1000 * interfaces.in_python(model, "predict", few, self.one_core, singly=True)
                for model in (self.model, None)
            )
            print(f"One pair in Python, {name}: {ours:.1f} ms, and the peer {theirs:.1f} ms")

    def http(self) -> None:
        """The server has one core, and the clients the other."""
        with interfaces.serving(self.model, self.one_core) as port:
            os.sched_setaffinity(0, self.cores[-1:])
            interfaces.over_http(port, "/predict", self.file("one"), 1, 1)
            for route, name, clients, size in (
                ("/predict", "unshared", 1, 500),
                ("/predict", "unshared", 32, 1),
                ("/predict", "unshared sample", 1, 1),
                ("/explain", "unshared sample", 1, 10),
            ):
                taken = interfaces.over_http(port, route, self.file(name), clients, size)
                rate = len(interfaces.rows_of(self.file(name))) / taken
                self.report(f"`POST {route}`: {clients} x {size}", "unshared", self.one_core, rate)
            os.sched_setaffinity(0, self.cores)

    def cold(self) -> None:
        ours = [
            *NLI,
            "predict",
            "--model",
            self.model,
            "-p",
            "A dog runs.",
            "-h",
            "An animal moves.",
        ]
        os.environ["HF_HUB_OFFLINE"] = "1"  # which spares the peer its requests
        for name, command in {"Ours": ours, "The peer": [sys.executable, "-c", SCRIPT]}.items():
            taken = min(interfaces.seconds(command, self.cores) for _ in range(3))
            peak = interfaces.peak_megabytes(command, self.cores)
            print(f"{name}, from a cold process: {taken:.2f} s, {peak:.0f} MB")

    def stages(self) -> None:
        (corpus := self.root / "corpus").mkdir()
        _write(corpus / "train.jsonl", self.rows["SNLI"])
        set_up(self.root, corpus)
        for stage in "prepare parse tag augment teach embed".split():
            command = [sys.executable, "-m", f"stages.{stage}"]
            print(
                f"{stage}, on SNLI: {interfaces.seconds(command, self.cores, cwd=self.root):.1f} s"
            )

    def memory(self) -> None:
        """SNLI's pairs over and over, each with a word that no other has."""
        for size in 5000, 500_000:
            rows = enumerate(islice(cycle(self.rows["SNLI"]), size))
            _write(
                self.file("many"), (x | {"hypothesis": f"{x['hypothesis']} w{k}"} for k, x in rows)
            )
            peak = interfaces.peak_megabytes(self.command("predict", "many"), self.cores)
            print(f"Peak memory at {size:,} pairs: {peak:.0f} MB")


def _unshared(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those in which no passage comes twice."""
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
    Peer()  # which exports it, the first time
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), model, snli, multinli)
        print("| Job | Pairs | Cores | Pairs a second | The peer's | Ratio |")
        for part in only or PARTS:
            getattr(benchmark, part)()


if __name__ == "__main__":
    typer.run(main)
