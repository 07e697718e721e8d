"""The process-wide settings of this project's own programs: its commands and pipeline stages.

A program handles signals so that it can clean up, prints an `InputError` as one line, and tunes
the garbage collector and OpenMP. Code that only imports `nli` as a library gets none of this.

Call `start` in a program that has its process to itself. Use `running` for a command that is run
inside a process that goes on afterwards.
"""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType, TracebackType
from typing import Any

from nli.core.optional import missing_library_error
from nli.errors import InputError

# The signal that a closing terminal sends. Windows does not have it.
HANG_UP: signal.Signals | None = getattr(signal, "SIGHUP", None)
STOP_SIGNALS = [number for number in (signal.SIGINT, signal.SIGTERM, HANG_UP) if number]

# Whether one of this project's programs is running. Only then may code change the whole process.
started = False
_stop_signal = 0  # The number of the signal that asked the program to stop, or 0 if none has.


def start() -> None:
    """Set this process up as a program, for the rest of its life.

    Call this before torch is imported, which is when OpenMP reads its settings.
    """
    global started
    if not started:
        atexit.register(_skip_last_collection)
    started = True
    # By default, OpenMP's threads spin while they wait for one another. As soon as the machine has
    # other work, they take the core from the very thread that they wait for.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Imports and parsing create millions of objects and few reference cycles, so frequent garbage
    # collection would visit them all for nothing.
    gc.set_threshold(100_000)
    sys.excepthook = _report_uncaught
    if threading.current_thread() is threading.main_thread():  # No other may set signal handlers.
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # `nohup`, for example, ignores SIGHUP.
                signal.signal(number, _on_hang_up if number == HANG_UP else _on_stop_signal)


def start_if_run() -> None:
    """Call `start` if Python was started with `-m`, and has yet to reach the module to run.

    A package of stages calls this as it is imported, which is before any stage imports torch.
    """
    if sys.argv[0] == "-m":
        start()


@contextmanager
def running() -> Iterator[None]:
    """Set this process up as `start` does, and restore its state when the block ends.

    An exception leaves the block after the state is restored, so the caller must report it.

    Raises:
        SystemExit: A signal asked the program to stop, even if the block caught the first exit.
    """
    with restoring_state():
        start()
        try:
            yield
        finally:
            stop_if_asked()


@contextmanager
def restoring_state() -> Iterator[None]:
    """Undo, when the block ends, what a program in it changed in the whole process.

    That covers this module's flags, signal handlers, exception hooks, environment variables, the
    garbage collector's settings, and torch's thread count, precision and current GPU. The
    settings that `nli.core.device` gives to `malloc` cannot be undone, and change no result.
    """
    with ExitStack() as undo:
        undo.callback(_restore_flags, started, _stop_signal)
        for number in STOP_SIGNALS:
            undo.callback(_restore_handler, number, signal.getsignal(number))
        undo.callback(setattr, sys, "excepthook", sys.excepthook)
        undo.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
        undo.callback(_restore_environment, dict(os.environ))
        undo.callback(gc.set_threshold, *gc.get_threshold())
        undo.callback(gc.enable if gc.isenabled() else gc.disable)
        undo.enter_context(_restoring_torch_settings())
        yield


def stop_if_asked() -> None:
    """Raise `SystemExit` if a signal has asked the program to stop, so that it cleans up.

    The signal handler raises this too, but its exception may be lost: Python drops an exception
    that is raised in a finaliser, and extensions such as torch turn it into an error of their own.
    """
    if _stop_signal:
        raise SystemExit(128 + _stop_signal)


def _skip_last_collection() -> None:
    """Skip the slow garbage collection that Python does as it exits, unless Triton is loaded."""
    if "triton" not in sys.modules:  # Without the collection, Triton reports its objects as leaked.
        gc.freeze()


def _on_hang_up(number: int, frame: FrameType | None) -> None:
    """Treat SIGHUP as SIGTERM, which the server, for example, handles to shut down in order."""
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    if callable(sigterm_handler):
        sigterm_handler(number, frame)
    else:
        _on_stop_signal(number, frame)


def _on_stop_signal(number: int, _: FrameType | None) -> None:
    """Record the signal, tell the user, and begin to exit."""
    global _stop_signal
    _stop_signal = number
    signal.signal(number, signal.SIG_DFL)  # A second Ctrl-C or SIGTERM kills the process at once.
    if HANG_UP:
        # A closing terminal often sends SIGHUP twice. The second must not interrupt the cleanup.
        signal.signal(HANG_UP, signal.SIG_IGN)
    sys.unraisablehook = lambda _: None
    try:
        os.write(2, b"\nInterrupted.\n" if os.isatty(2) else b"Interrupted.\n")
    except OSError:  # The terminal is gone, so discard whatever else is printed before the exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    stop_if_asked()


def _report_uncaught(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Print an error that the user can fix as one line, and any other with its traceback."""
    stop_if_asked()
    if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("nli."):
        error = missing_library_error(error)
    if isinstance(error, InputError):
        print(f"Error: {error}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)


def _restore_flags(was_started: bool, stop_signal: int) -> None:
    global started, _stop_signal
    if started and not was_started:
        atexit.unregister(_skip_last_collection)
    started, _stop_signal = was_started, stop_signal


def _restore_handler(number: int, handler: Any) -> None:
    # The handler is None if it was not set from Python, and then Python cannot set it again.
    if handler is not None and signal.getsignal(number) != handler:
        signal.signal(number, handler)


def _restore_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    for name, value in variables.items() - os.environ.items():
        os.environ[name] = value


@contextmanager
def _restoring_torch_settings() -> Iterator[None]:
    """Restore torch's global settings when the block ends, without importing torch to do so."""
    threads, gpu, precision = None, 0, "none"  # These apply if the block first imports torch.
    if torch := sys.modules.get("torch"):
        threads = torch.get_num_threads()
        precision = torch.backends.mkldnn.matmul.fp32_precision
        if torch.cuda.is_initialized():
            gpu = torch.cuda.current_device()
    try:
        yield
    finally:
        if torch := sys.modules.get("torch"):
            torch.backends.mkldnn.matmul.fp32_precision = precision
            if threads and threads != torch.get_num_threads():
                torch.set_num_threads(threads)
            if torch.cuda.is_initialized():
                torch.cuda.set_device(gpu)
