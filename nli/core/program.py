"""What a command or a stage does to its process. The library alone does none of it."""

import atexit
import gc
import os
import signal
import sys
from types import FrameType, TracebackType

from nli.errors import InputError

started = False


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
    for each in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, _stop)
    sys.excepthook = _report


def start_if_run() -> None:
    """For a package's own import, if `python -m` is on its way to one of its modules."""
    if sys.argv[0] == "-m":
        start()


def _stop(number: int, _: FrameType | None) -> None:
    """Unwind, so that drafts are removed."""
    signal.signal(number, signal.SIG_DFL)
    os.write(2, b"\nInterrupted.\n" if os.isatty(2) else b"Interrupted.\n")
    raise SystemExit(128 + number)


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if isinstance(error, InputError):
        print(f"Error: {error}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)
