"""Timers for the command, Python and HTTP. Each starts a process of its own on given cores."""

import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil

from benchmarks.peer import PEERS, Peer
from benchmarks.scratch import PROJECT
from nli import Predictor
from nli.errors import InputError

Cores = Sequence[int]
NLI = [sys.executable, "-m", "nli"]


def start(command: Sequence[object], cores: Cores, **options: Any) -> psutil.Popen:
    """Start `command` on `cores`, with its output discarded unless `options` say otherwise."""
    settings = {"PYTHONPATH": str(PROJECT), "OMP_NUM_THREADS": str(len(cores))}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    environment = os.environ | settings
    pin = partial(os.sched_setaffinity, 0, cores)
    return psutil.Popen(list(map(str, command)), env=environment, preexec_fn=pin, **options)


def seconds(command: Sequence[object], cores: Cores, **options: Any) -> float:
    """Return how long `command` takes on `cores`. `options` are passed to `start`."""
    began = time.perf_counter()
    if start(command, cores, **options).wait():
        raise SystemExit(f"This failed: {command}")
    return time.perf_counter() - began


def peak_megabytes(command: Sequence[object], cores: Cores) -> float:
    """Return the peak memory of `command` on `cores`. A page that workers share counts once."""
    process, peak = start(command, cores), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.005)
    if process.returncode:
        raise SystemExit(f"This failed: {command}")
    return peak / 1e6


def in_python(model: str, method: str, file: Path, cores: Cores, singly: bool) -> float:
    """Return the seconds that a loaded model takes in Python.

    Args:
        model: The name of one of our models, or of a peer.
        method: The method of `Predictor` to call.
        file: The pairs.
        cores: The cores to run on.
        singly: Whether to make a call for each pair and return the median, or one call in all.
    """
    with ProcessPoolExecutor(1, get_context("spawn"), os.sched_setaffinity, (0, cores)) as pool:
        return pool.submit(_in_python, model, method, file, len(cores), singly).result()


def _in_python(model: str, method: str, file: Path, cores: int, singly: bool) -> float:
    os.environ["OMP_NUM_THREADS"] = str(cores)
    call: Callable[[list[tuple[str, str]]], object]
    if model in PEERS:
        call = Peer(model).predict
    else:
        call = getattr(Predictor.load(model, workers=cores), method)
    call([("A model reads one pair.", "It is ready.")])
    pairs, times = [(row["premise"], row["hypothesis"]) for row in rows_of(file)], []
    for part in [[pair] for pair in pairs] if singly else [pairs]:
        began = time.perf_counter()
        with suppress(InputError):  # A pair that looks foreign is refused alone, and is not timed.
            call(part)
            times.append(time.perf_counter() - began)
    return statistics.median(times)


def rows_of(file: Path) -> list[dict[str, str]]:
    """Return the rows of the JSON Lines file `file`."""
    return list(map(json.loads, file.read_bytes().splitlines()))


@contextmanager
def serving(model: str, cores: Cores) -> Iterator[int]:
    """Run a server for `model` on `cores`, and yield its port on loopback."""
    command = [*NLI, "serve", "--model", model, "--port", 0]
    with start(command, cores, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.match(r"Serving on .*:(\d+)", line) for line in server.stderr)
            yield int(next(filter(None, found))[1])
        finally:
            server.terminate()


def over_http(port: int, route: str, file: Path, clients: int, size: int) -> float:
    """Return the seconds that the server takes to answer a file's pairs.

    Args:
        port: The server's port on loopback.
        route: The route to post to.
        file: The pairs.
        clients: The number of concurrent clients, each of which keeps its connection open.
        size: The number of pairs in a request.
    """
    rows = rows_of(file)
    bodies = iter([json.dumps(rows[k : k + size]).encode() for k in range(0, len(rows), size)])

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for body in bodies:
            head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            writer.write(f"{head}Content-Type: application/json\r\n\r\n".encode() + body)
            answer = await reader.readuntil(b"\r\n\r\n")
            if not (found := re.match(rb"(?s)HTTP/1.1 200.*content-length: (\d+)", answer)):
                raise SystemExit(f"The server answered {answer!r}")
            await reader.readexactly(int(found[1]))
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    began = time.perf_counter()
    asyncio.run(together())
    return time.perf_counter() - began
