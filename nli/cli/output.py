"""Where a command's output goes."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Option

from nli.core.files import replacing
from nli.errors import InputError

TABLES = {f".{kind}": kind for kind in ("jsonl", "csv", "parquet")}
Output = Annotated[Path | None, Option("--output", "-o", help="Its suffix gives the format.")]


def output_format(output: Path | None, chosen: str | None, known: dict[str, str]) -> str:
    """`known` gives each suffix's format. The first is the default."""
    if chosen or output is None or (_is_stream(output) and not output.suffix):
        return chosen or next(iter(known.values()))
    if output.suffix.lower() not in known:
        raise InputError(f"End the output's name with {' or '.join(known)}, or give --format.")
    return known[output.suffix.lower()]


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Name another output.")
    if output and output.is_file() and any(x and x.exists() and output.samefile(x) for x in inputs):
        raise InputError(f"{output} is an input, and would be lost. Name another output.")


def _is_stream(output: Path) -> bool:
    """A pipe, a device, or a name for an open file, which must be written to and not replaced."""
    if re.fullmatch(r"/dev/std\w+|/(dev|proc/\w+)/fd/\d+", os.path.abspath(output)):  # noqa: PTH100
        return True
    if output.is_symlink() and output.exists():
        return _is_stream(output.parent / output.readlink())
    return output.exists() and not output.is_file()


@contextmanager
def writing(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears whole or not at all."""
    try:
        if output is None or str(output) == "/dev/stdout":
            yield sys.stdout.buffer
        elif _is_stream(output):
            with output.open("ab") as stream:
                yield stream
        else:
            with replacing(output.resolve()) as draft, draft.open("wb") as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        name = output or "The output"
        raise InputError(f"{name} cannot be written ({error}). Name another output.") from None
