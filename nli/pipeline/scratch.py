"""A temporary folder that is removed even if this process is killed.

`nli.train` keeps a copy of the user's data in such a folder. A library must not install signal
handlers, so it cannot clean up after SIGTERM by itself. Instead a small separate process, the
keeper, makes the folder and then waits on a pipe from this process. It removes the folder when it
reads a line, or when the pipe closes because this process has died.

The keeper runs this file as a script, so this file imports only the standard library.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# How long the worker processes of a killed process may take to notice that, and exit.
WORKER_EXIT_SECONDS = 2


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a new temporary folder, which is removed when the block or this process ends."""
    command = [sys.executable, "-I", __file__, tempfile.gettempdir()]
    # In its own session, the keeper gets no signal that is sent to this process's group.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as keeper:
        assert keeper.stdout
        folder = os.fsdecode(keeper.stdout.readline()).removesuffix("\n")
        if not folder:
            raise OSError("No temporary folder could be made. Set TMPDIR to a folder with room.")
        try:
            yield Path(folder)
        finally:
            keeper.communicate(b"\n")


def _keep_folder(parent: str) -> None:
    """Be the keeper: make a folder in `parent`, print its path, wait, and remove it."""
    # A service manager such as systemd sends SIGTERM to every process of a service at once.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    folder = tempfile.mkdtemp(dir=parent, prefix="rhd-nli-")
    try:
        os.write(sys.stdout.fileno(), os.fsencode(folder) + b"\n")
        caller_was_killed = not sys.stdin.buffer.readline()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    if caller_was_killed:
        # A worker that has not exited yet may create the folder again, to save its last results.
        time.sleep(WORKER_EXIT_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep_folder(sys.argv[1])
