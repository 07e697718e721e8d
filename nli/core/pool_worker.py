"""One worker process of `nli.core.pool`: how it is started, and the loop that it runs.

The parent sends one payload over a pipe, and the worker answers with a pair (result, exception).
The parent kills the worker when it has no more use for it.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from nli.core.processes import exit_with_parent
from nli.core.program import HANG_UP
from nli.errors import InputError

Job = Callable[[Any], Any]
# torch and NumPy read their number of threads from these variables when they are imported.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_forking = threading.Lock()  # filelock raises an error if two threads fork at the same time.


class WorkerDiedError(Exception):
    """The worker's process ended before it answered."""


class PoolWorker:
    """The parent's handle on a running worker.

    Args:
        connection: The parent's end of the pipe to the worker.
        pickled_factory: The function that makes the job, for a worker that lacks it. It is sent
            with the first payload, so that starting a worker never waits for that worker.
    """

    def __init__(self, connection: Connection, pickled_factory: bytes | None = None) -> None:
        self._connection = connection
        self._unsent_factory = pickled_factory

    def run(self, payload: Any) -> Any:
        """Return the job's result for `payload`, or raise the exception that the job raised."""
        try:
            if self._unsent_factory:
                self._connection.send_bytes(self._unsent_factory)
                self._unsent_factory = None
            self._connection.send(payload)
            result, error = self._connection.recv()
        except (EOFError, OSError):
            raise WorkerDiedError from None
        if error is not None:
            raise error
        return result


@contextmanager
def forked_worker(job: Job) -> Iterator[PoolWorker]:
    """Fork a worker that runs `job`, and kill it when the block ends."""
    parent_end, worker_end = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=_run_forked, args=(worker_end, os.getpid(), job), daemon=True
    )
    with parent_end:
        with worker_end, _forking:
            process.start()
        try:
            yield PoolWorker(parent_end)
        finally:
            process.kill()
            process.join()


@contextmanager
def new_interpreter_worker(make_job: Callable[[], Job]) -> Iterator[PoolWorker]:
    """Start Python anew as a worker whose job is `make_job()`, and kill it when the block ends.

    The "spawn" method of `multiprocessing` is not used, because it imports the user's `__main__`
    in the worker, and so runs a script that has no `if __name__ == "__main__"` guard again.
    """
    parent_end, worker_end = multiprocessing.Pipe()
    descriptor = worker_end.fileno()
    code = f"from {__name__} import _run_new; _run_new({descriptor}, {os.getpid()})"
    # The worker finds the same modules as this process. `-P` keeps Python from adding to them.
    module_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    with parent_end:
        with worker_end:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": module_path},
                stdin=subprocess.DEVNULL,
                pass_fds=[descriptor],
                start_new_session=True,  # The terminal's Ctrl-C and hang-up then do not reach it.
            )
        try:
            yield PoolWorker(parent_end, pickle.dumps(make_job))
        finally:
            process.kill()
            process.wait()


def _run_forked(connection: Connection, parent_pid: int, job: Job) -> None:
    """Run as the main function of a forked worker."""
    gc.freeze()  # The garbage collector would copy every shared page of memory that it visits.
    # A terminal sends these to the parent too, which then stops its workers in good order.
    for number in signal.SIGINT, HANG_UP:
        if number is not None:
            signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # The parent's OpenMP threads do not exist here, so torch would wait for them for ever.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    exit_with_parent(parent_pid)
    _answer_payloads(connection, lambda: job)


def _run_new(descriptor: int, parent_pid: int) -> None:
    """Run as the main function of a worker in a new interpreter."""
    exit_with_parent(parent_pid)
    connection = Connection(descriptor)
    with suppress(EOFError):  # The parent has died.
        pickled_factory = connection.recv_bytes()
        _answer_payloads(connection, lambda: _load_job(pickled_factory))


def _load_job(pickled_factory: bytes) -> Job:
    """Make the job, and hide the millions of objects in its model from the garbage collector."""
    gc.disable()
    try:
        return pickle.loads(pickled_factory)()
    finally:
        gc.freeze()
        gc.enable()


def _answer_payloads(connection: Connection, make_job: Callable[[], Job]) -> None:
    """Answer each payload with (result, None) or (None, exception), until the parent is gone."""
    job = None
    with suppress(EOFError, OSError):
        while True:
            pickled_payload = connection.recv_bytes()
            try:
                if job is None:
                    job = make_job()
                answer = pickle.dumps((job(pickle.loads(pickled_payload)), None))
            except Exception as error:
                answer = pickle.dumps((None, _sendable(error)))
            connection.send_bytes(answer)


def _sendable(error: Exception) -> Exception:
    """Return `error` with its traceback as a note, or a stand-in if it cannot be pickled."""
    report = "In a worker process:\n" + "".join(traceback.format_exception(error))
    if not isinstance(error, InputError):  # A message for the user needs no traceback.
        error.add_note(report)
    try:
        return pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(report)
