"""A temporary folder that is removed even if this process is killed.

A library may not install a signal handler, and only the main thread could. So a small process of
its own makes the folder, and removes it when told to, or when everyone who uses it has gone. That
process runs this file as a script, which therefore imports only the standard library.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Scratch(NamedTuple):
    folder: Path
    hold: int  # a file descriptor: pass it to a child, and the folder stays until that has ended


@contextmanager
def scratch_folder() -> Iterator[Scratch]:
    command = [sys.executable, "-I", __file__, tempfile.gettempdir()]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as keeper:
        assert keeper.stdin and keeper.stdout
        name = os.fsdecode(keeper.stdout.readline()).removesuffix("\n")
        if not name:
            raise OSError("No temporary folder could be made. Set TMPDIR to one that has room.")
        try:
            yield Scratch(Path(name), keeper.stdin.fileno())
        finally:
            keeper.communicate(b"\n")


def _keep_folder(parent: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to every process
    with tempfile.TemporaryDirectory(dir=parent, prefix="rhd-nli-") as folder:
        os.write(sys.stdout.fileno(), os.fsencode(folder) + b"\n")
        sys.stdin.buffer.readline()


if __name__ == "__main__":
    _keep_folder(sys.argv[1])
