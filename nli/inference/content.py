"""What a user gives a command as its pairs: a file, a pipe, or one pair in two options."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nli.errors import InputError


@contextmanager
def open_content(
    file: Path | None,
    premise: str | None = None,
    hypothesis: str | None = None,
    advice: str = "For one pair, use --premise and --hypothesis.",
) -> Iterator[Path | tuple[str, str]]:
    """Yield the path of a file of pairs, or one pair.

    Args:
        file: A file or a named pipe. None or "-" stands for standard input. The readers must look
            at the beginning of a file more than once, so a pipe is copied to a temporary file.
        premise: With `hypothesis`, one pair to use in place of a file.
        hypothesis: The other passage of that pair.
        advice: What to tell the user if there is no such file.
    """
    is_stdin = file is None or str(file) == "-"
    if premise is not None and hypothesis is not None and file is None:
        yield premise, hypothesis
    elif premise is not None or hypothesis is not None or (file is None and sys.stdin.isatty()):
        raise InputError("Give either a file of pairs, or both --premise and --hypothesis.")
    elif file and file.is_file():
        yield file
    elif file and not is_stdin and not file.is_fifo():
        raise InputError(f"There is no file {file}. {advice}")
    else:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "Standard input")
            with copy.open("wb") as target:
                pipe = file.open("rb") if file and not is_stdin else sys.stdin.buffer
                shutil.copyfileobj(pipe, target)
            try:
                yield copy
            except InputError as error:
                raise InputError(str(error).replace(str(copy), copy.name)) from None
