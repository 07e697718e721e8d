"""The process pool: it runs a job on each item of a stream, and yields the results in order.

Parsing and predicting run mostly Python code, so threads cannot spread them over several cores.
There are two ways to start the workers:

- `in_order` forks them, so they share a model that this process has already loaded.
- `in_new_interpreters` starts them from scratch, and each loads a model of its own. That works
  for a GPU too, and is safe whatever this process has done so far.

Unlike `multiprocessing`'s spawn, neither way imports `__main__` again, so the user's script needs
no main guard. Where the system cannot start workers, the job runs in this process.

Each item is a pair (context, payload). Only the payload is sent to a worker, and the context is
yielded with its result. Only a few items for each worker are in memory at a time.

Workers use one thread each, and exit when this process dies. After an error, Ctrl-C or a hang-up
they finish the items that they have begun.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from itertools import chain, islice
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from nli.errors import InputError

# The modules that start workers are imported only when they are needed, since a single prediction
# would otherwise spend part of its start-up time on them.
if TYPE_CHECKING:
    from concurrent.futures import Future

    from nli.core.pool_worker import PoolWorker

ITEMS_PER_WORKER = 2  # One is being worked on, and the other is ready to be sent.


def in_order[Payload, Result, Context](
    job: Callable[[Payload], Result], items: Iterable[tuple[Context, Payload]], workers: int
) -> Iterator[tuple[Context, Result]]:
    """Yield (context, job(payload)) for each item, computed in forked workers.

    Args:
        job: The function to run. It need not be picklable, but payloads and results must be.
        items: Pairs of a context and a payload.
        workers: The maximum number of workers to start. None is started if this is 1 or there is
            one item.

    Raises:
        InputError: A worker died. An exception that `job` raises is passed on as it is.
    """
    items = iter(items)
    first_items = list(islice(items, workers))
    items = chain(first_items, items)
    if len(first_items) < 2 or not _can_fork():
        yield from _in_this_process(job, items)
        return
    from nli.core.pool_worker import forked_worker

    yield from _in_workers([forked_worker(job) for _ in first_items], items, "Lower --workers.")


def in_new_interpreters[Payload, Result, Context](
    job_factories: Sequence[Callable[[], Callable[[Payload], Result]]],
    items: Iterable[tuple[Context, Payload]],
    memory_advice: str,
) -> Generator[tuple[Context, Result], None, None]:
    """Yield (context, job(payload)) for each item, computed in newly started Python processes.

    A single item is not worth a process, so it is handled in this one by the first factory's job.

    Args:
        job_factories: One function for each worker, which the worker calls once to load its model
            and get its job. Each must be picklable, and must not be defined in `__main__`.
        items: Pairs of a context and a payload.
        memory_advice: A sentence that tells the user what to do if a worker runs out of memory.

    Raises:
        InputError: A worker died. An exception from a factory or a job is passed on as it is.
    """
    items = iter(items)
    first_items = list(islice(items, max(len(job_factories), 2)))
    if not first_items:
        return
    items = chain(first_items, items)
    if len(first_items) == 1 or os.name != "posix" or not sys.executable:
        yield from _in_this_process(job_factories[0](), items)
        return
    from nli.core.pool_worker import new_interpreter_worker

    workers = [new_interpreter_worker(factory) for factory in job_factories[: len(first_items)]]
    yield from _in_workers(workers, items, memory_advice)


def _can_fork() -> bool:
    """Return whether this process may fork workers.

    macOS has `fork`, but its system libraries can crash in the child. `multiprocessing` does not
    let a daemonic process, such as a worker of the user's own pool, have children.
    """
    from multiprocessing import current_process

    return sys.platform == "linux" and hasattr(os, "fork") and not current_process().daemon


def _in_this_process[Payload, Result, Context](
    job: Callable[[Payload], Result], items: Iterable[tuple[Context, Payload]]
) -> Iterator[tuple[Context, Result]]:
    for context, payload in items:
        yield context, job(payload)


def _in_workers[Context, Payload](
    unstarted_workers: Sequence[AbstractContextManager["PoolWorker"]],
    items: Iterable[tuple[Context, Payload]],
    memory_advice: str,
) -> Iterator[tuple[Context, Any]]:
    """Start the workers, give each payload to an idle one, and stop them all at the end."""
    from concurrent.futures import ThreadPoolExecutor

    from nli.core.pool_worker import WorkerDiedError

    idle_workers: SimpleQueue[PoolWorker] = SimpleQueue()

    def run_in_idle_worker(payload: Payload) -> Any:
        worker = idle_workers.get()
        try:
            return worker.run(payload)
        except WorkerDiedError:
            raise InputError(
                f"A worker process died, most likely for lack of memory. {memory_advice}"
            ) from None
        finally:
            idle_workers.put(worker)

    with ExitStack() as cleanup:
        for worker in unstarted_workers:
            idle_workers.put(cleanup.enter_context(worker))
        # Each thread only waits for a worker's answer. The threads start after every fork, and
        # they are joined before the workers are stopped, so items in progress are finished.
        threads = ThreadPoolExecutor(len(unstarted_workers))
        cleanup.callback(threads.shutdown, cancel_futures=True)
        pending: deque[tuple[Context, Future[Any]]] = deque()
        for context, payload in items:
            pending.append((context, threads.submit(run_in_idle_worker, payload)))
            if len(pending) > ITEMS_PER_WORKER * len(unstarted_workers):
                oldest_context, future = pending.popleft()
                yield oldest_context, future.result()
        for context, future in pending:
            yield context, future.result()
