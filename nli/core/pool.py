"""One job over a stream of parts, in order, on several cores.

Parsing is mostly Python, so threads cannot share it. Forked workers share the loaded model.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeVar

import torch

from nli.core.processes import exit_with_parent
from nli.errors import InputError

Kept = TypeVar("Kept")
Sent = TypeVar("Sent")
Result = TypeVar("Result")
_job: Callable[[Any], Any]  # in a worker


def in_order(
    job: Callable[[Sent], Result], parts: Iterable[tuple[Kept, Sent]], workers: int
) -> Iterator[tuple[Kept, Result]]:
    """Each part is what stays here, and what the job takes. Few are in hand at once."""
    parts = iter(parts)
    first = list(islice(parts, workers)) if sys.platform == "linux" else []
    if len(first) < 2:
        yield from ((kept, job(sent)) for kept, sent in chain(first, parts))
        return
    context, waiting = multiprocessing.get_context("fork"), deque[tuple[Kept, Future[Result]]]()
    pool = ProcessPoolExecutor(len(first), context, _start, (job, os.getpid()))
    try:
        for kept, sent in chain(first, parts):
            waiting.append((kept, pool.submit(_work, sent)))
            if len(waiting) > 2 * workers:
                kept, result = waiting.popleft()
                yield kept, result.result()
        yield from ((kept, result.result()) for kept, result in waiting)
    except BrokenProcessPool:
        raise InputError(
            "A worker process died, most likely for lack of memory. Lower --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(job: Callable[[Any], Any], parent: int) -> None:
    global _job
    _job = job
    gc.freeze()  # the collector would copy every shared page that it visits
    # A terminal sends these to every process. The parent then stops its workers in good order.
    for each in signal.SIGINT, signal.SIGHUP:
        signal.signal(each, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    torch.set_num_threads(1)
    exit_with_parent(parent)


def _work(sent: Any) -> Any:
    return _job(sent)
