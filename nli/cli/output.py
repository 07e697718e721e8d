"""Opening the file or stream that a command writes to, and reporting failures to write."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from typer import Option

from nli.core.files import replacing
from nli.errors import InputError

TABLE_FORMATS = {f".{kind}": kind for kind in ("jsonl", "csv", "parquet")}
Output = Annotated[
    Path | None,
    Option("--output", "-o", help="The file to write. Its suffix chooses the format."),
]
FORMAT = Option("--format", help="The output's format, in place of the one that its suffix gives.")
Message = Callable[[str], str]  # Makes an error message from the cause of a failure.


def output_format(output: Path | None, chosen: str | None, known: dict[str, str]) -> str:
    """Return the name of the format to write.

    Args:
        output: The file to write, or None for standard output.
        chosen: The format that the user named, if any.
        known: The format of each suffix that the command accepts. The first is the default.
    """
    if chosen == "parquet" and output is None:
        raise InputError("Parquet is not text. Name a file for it with --output.")
    if chosen or output is None or (_is_stream(output) and not output.suffix):
        return chosen or next(iter(known.values()))
    if output.suffix.lower() not in known:
        raise InputError(f"End the output's name with {' or '.join(known)}, or give --format.")
    return known[output.suffix.lower()]


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse `output` if it is a folder, or is one of the command's `inputs`."""
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Name another output.")
    existing_inputs = (path for path in inputs if path and path.exists())
    if output and output.is_file() and any(map(output.samefile, existing_inputs)):
        raise InputError(f"{output} is an input, and would be lost. Name another output.")


def _is_stream(output: Path) -> bool:
    """Whether `output` is a pipe, a device or an open file, none of which may be replaced."""
    if re.fullmatch(r"/dev/std\w+|/(dev|proc/\w+)/fd/\d+", os.path.abspath(output)):  # noqa: PTH100
        return True
    if output.is_symlink() and output.exists():
        return _is_stream(output.parent / output.readlink())
    return output.exists() and not output.is_file()


@contextmanager
def writing(output: Path | None) -> Iterator[BinaryIO]:
    """Open `output`, or standard output if it is None. A file appears whole or not at all.

    A failure to write the output is reported as such. Other errors in the block pass unchanged.
    """
    if output is None or str(output) == "/dev/stdout":
        yield sys.stdout.buffer
        return
    message = partial(_file_message, output)
    with ExitStack() as stack:
        with _reporting(message):
            stream = _is_stream(output)
            path = output if stream else stack.enter_context(replacing(output.resolve()))
            file = stack.enter_context(io.BufferedWriter(_OutputFile(path, message)))
        yield file
        with _reporting(message):
            stack.close()


def report_stdout_failures() -> None:
    """Replace `sys.stdout` by a stream on which a failed write raises an `InputError`."""
    if sys.stdout is None:  # It was closed. Writing to a read-only descriptor fails likewise.
        sys.stdout = io.TextIOWrapper(io.FileIO(os.open(os.devnull, os.O_RDONLY), "w", False))
    old = sys.stdout
    assert isinstance(old, io.TextIOWrapper)
    sys.stdout = io.TextIOWrapper(
        io.BufferedWriter(_OutputFile(old.fileno(), _stdout_message)),
        old.encoding,
        old.errors,
        line_buffering=old.line_buffering or old.write_through,
    )


class _OutputFile(io.FileIO):
    """A file or an open descriptor that reports a failed write in one line, and only once."""

    def __init__(self, file: Path | int, message: Message) -> None:
        is_path = isinstance(file, Path)
        super().__init__(file, "a" if is_path else "w", closefd=is_path)
        self.message, self.failed = message, False

    def write(self, data: Any, /) -> int:
        if self.failed:  # Buffers are flushed again when they are closed, and when Python exits.
            return len(data)
        with _reporting(self.message):
            try:
                return super().write(data)
            except OSError:
                self.failed = True
                raise


@contextmanager
def _reporting(message: Message) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # A reader such as `head` has had enough, which needs no message.
        raise
    except OSError as error:
        raise InputError(message(error.strerror or str(error))) from None


def _file_message(output: Path, cause: str) -> str:
    return f"{output} cannot be written ({cause}). Name another output."


def _stdout_message(cause: str) -> str:
    return f"Standard output cannot be written ({cause}). Redirect it somewhere else."
