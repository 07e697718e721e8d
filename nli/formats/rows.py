"""What the reader of every file type gives and is told, and a file's lines."""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from nli.errors import InputError

File = Path | zipfile.Path
HEADER_WITHIN = 20  # rows that are not empty
UNDECODED = re.compile("[\ud800-\udfff]")
# Text that a spreadsheet would run, with any apostrophes that keep it from doing so.
FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
HARMLESS = re.compile(r"-|[+-]?[0-9]+(\.[0-9]+)?")


class Row(NamedTuple):
    number: int  # as a spreadsheet counts, or the line of JSON Lines; otherwise from the first row
    header: Sequence[str]
    values: Sequence[Any]  # in CSV there may be fewer or more than the header has
    classes: Mapping[str, Sequence[str]] = {}  # the file's own names for a column's numbers
    delimited: bool = False


class Layout(Protocol):
    """What the caller knows of the table that it wants."""

    @property
    def encoding(self) -> str: ...

    def is_header(self, cells: Sequence[str]) -> bool: ...

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        """Whether these look like a whole row, and not like a piece of one cell's text."""
        ...

    def without_header(self, first: Sequence[str], place: str) -> list[str]:
        """The header to use where none is found. It may refuse the file."""
        ...


def is_blank(values: Sequence[Any]) -> bool:
    return all(value is None or (isinstance(value, str) and not value.strip()) for value in values)


def guarded(value: Any) -> Any:
    """For a CSV file: a spreadsheet shows it, and does not run it."""
    runs = isinstance(value, str) and FORMULA.match(value) and not HARMLESS.fullmatch(value)
    return f"'{value}" if runs else value


def unguarded(row: Row) -> Row:
    """A row of a CSV file that we wrote, as it was before."""
    cells = [x[1:] if x[:1] == "'" and FORMULA.match(x) else x for x in row.values]
    return row._replace(values=cells)


def open_bytes(file: File) -> Any:
    return gzip.open(str(file)) if file.name.lower().endswith(".gz") else file.open("rb")


def read_lines(file: File, encoding: str = "utf-8") -> Iterator[str]:
    name, number = codecs.lookup(encoding).name, 0
    with io.TextIOWrapper(open_bytes(file), name, "surrogateescape", newline="") as text:
        try:
            for line in text:
                if not line.isascii() and UNDECODED.search(line):
                    raise UnicodeError
                number += 1
                yield line.removeprefix("\ufeff")  # joined files have several
        except UnicodeError:
            raise InputError(
                f"{file}, line {number + 1}: not {name.upper()} text. Save the file as UTF-8, or "
                "name its encoding, such as cp1252 or utf-16, with --encoding or data.encoding."
            ) from None
