"""Timers for each way in to a model. Each starts a process of its own on the given cores."""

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

from benchmarks.scratch import PROJECT

Cores = Sequence[int]
NLI = [sys.executable, "-m", "nli"]


def start(command: Sequence[object], cores: Cores, **options: Any) -> psutil.Popen:
    own = {"PYTHONPATH": str(PROJECT), "OMP_NUM_THREADS": str(len(cores))}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    pin = partial(os.sched_setaffinity, 0, cores)
    return psutil.Popen(list(map(str, command)), env=os.environ | own, preexec_fn=pin, **options)


def seconds(command: Sequence[object], cores: Cores, **options: Any) -> float:
    began = time.perf_counter()
    if start(command, cores, **options).wait():
        raise SystemExit(f"This failed: {command}")
    return time.perf_counter() - began


def peak_megabytes(command: Sequence[object], cores: Cores) -> float:
    """Of all its processes together. A page that they share counts once."""
    process, peak = start(command, cores), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"This failed: {command}")
    return peak / 1e6


def in_python(model: str | None, method: str, file: Path, cores: Cores, singly: bool) -> float:
    """Seconds for one call on a file's pairs, or the median of a call on each. None is the peer."""
    with ProcessPoolExecutor(1, get_context("spawn"), os.sched_setaffinity, (0, cores)) as pool:
        return pool.submit(_in_python, model, method, file, len(cores), singly).result()


def _in_python(model: str | None, method: str, file: Path, cores: int, singly: bool) -> float:
    os.environ["OMP_NUM_THREADS"] = str(cores)
    call: Callable[[list[tuple[str, str]]], object]
    if model:
        from nli import Predictor

        call = getattr(Predictor.load(model, workers=cores), method)
    else:
        from benchmarks.peer import Peer

        call = Peer().predict
    call([("A model reads one pair.", "It is ready.")])
    pairs, times = [(row["premise"], row["hypothesis"]) for row in rows_of(file)], []
    for part in [[pair] for pair in pairs] if singly else [pairs]:
        began = time.perf_counter()
        call(part)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def rows_of(file: Path) -> list[dict[str, str]]:
    return list(map(json.loads, file.read_bytes().splitlines()))


@contextmanager
def serving(model: str, cores: Cores) -> Iterator[int]:
    """The port of a server on loopback."""
    command = [*NLI, "serve", "--model", model, "--port", 0]
    with start(command, cores, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.match(r"Serving on .*:(\d+)", line) for line in server.stderr)
            yield int(next(filter(None, found))[1])
        finally:
            server.terminate()


def over_http(port: int, route: str, file: Path, clients: int, size: int) -> float:
    """Seconds for a file's pairs, in requests of `size` from clients that keep their connection."""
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
