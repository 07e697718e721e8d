"""What a command or a stage does to its process. The library alone does none of it."""

import atexit
import gc
import os
import signal
import sys
from types import FrameType, TracebackType

from nli.errors import InputError

started = False
_stopped_by = 0  # a signal's number


def start() -> None:
    """Call it before torch is imported, which is when OpenMP reads its settings."""
    global started
    started = True
    # Threads that spin while they wait take the core from the one that they wait for, as soon as
    # the machine has other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Imports and parses make millions of objects and few cycles, and the collector visits them all.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for each, handler in (signal.SIGINT, _stop), (signal.SIGTERM, _stop), (signal.SIGHUP, _hang_up):
        if signal.getsignal(each) != signal.SIG_IGN:  # `nohup`, for one, has SIGHUP ignored.
            signal.signal(each, handler)
    sys.excepthook = _report


def start_if_run() -> None:
    """For a package's own import, if `python -m` is on its way to one of its modules."""
    if sys.argv[0] == "-m":
        start()


def stop_if_asked() -> None:
    """Unwind, so that drafts are removed, if a signal has asked for that.

    The handler's own exception may not arrive: Python drops one raised in a finaliser, and
    extensions such as torch turn one into an error of their own.
    """
    if _stopped_by:
        raise SystemExit(128 + _stopped_by)


def _hang_up(number: int, frame: FrameType | None) -> None:
    """Do whatever SIGTERM does. The server, for one, handles that itself to shut down in order."""
    terminate = signal.getsignal(signal.SIGTERM)
    if callable(terminate):
        terminate(number, frame)
    else:
        _stop(number, frame)


def _stop(number: int, _: FrameType | None) -> None:
    global _stopped_by
    _stopped_by = number
    signal.signal(number, signal.SIG_DFL)
    # A second Ctrl-C or SIGTERM kills at once. A closing terminal often sends SIGHUP twice, and
    # the second must not cut the cleaning up short.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    sys.unraisablehook = lambda _: None
    try:
        os.write(2, b"\nInterrupted.\n" if os.isatty(2) else b"Interrupted.\n")
    except OSError:  # The terminal is gone, so whatever else is said on the way out is discarded.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    stop_if_asked()


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    stop_if_asked()
    if isinstance(error, InputError):
        print(f"Error: {error}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)
