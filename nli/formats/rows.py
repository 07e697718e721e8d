"""What the readers and writers of all formats share.

`Row` is what a reader yields, and `Layout` is what the caller tells a reader. The functions read
lines of text, and stop a spreadsheet from running the text of a CSV file as a formula.
"""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from nli.errors import InputError

File = Path | zipfile.Path  # A file on disk, or a member of a zip archive.
HEADER_SEARCH_ROWS = 20  # The header must be among this many first rows, not counting empty ones.
# An unpaired Unicode surrogate. One appears for each byte that cannot be decoded, and a JSON
# escape can produce one too. Text that contains one cannot be written as UTF-8.
UNPAIRED_SURROGATE = re.compile("[\ud800-\udfff]")
# The start of text that a spreadsheet would run as a formula, after any escaping apostrophes.
FORMULA_START = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
# A lone hyphen or a signed number starts like a formula, but is safe without escaping.
HYPHEN_OR_NUMBER = re.compile(r"-|[+-]?[0-9]+(\.[0-9]+)?")


class Row(NamedTuple):
    """One row of a table, as it stands in the file.

    Attributes:
        number: The row's number, for messages. In CSV, TSV and xlsx files it is the number that a
            spreadsheet shows, and in JSON Lines it is the line number. In other formats the first
            row of data has number 1.
        header: The names of the columns. In JSON they can differ from row to row.
        values: The row's cells. In CSV and TSV there can be fewer or more than the header has.
        classes: For each column that stores classes as numbers, the names of the classes 0, 1 and
            so on, if the file gives them. Hugging Face datasets do.
        delimited: Whether the row comes from a CSV or TSV file.
    """

    number: int
    header: Sequence[str]
    values: Sequence[Any]
    classes: Mapping[str, Sequence[str]] = {}
    delimited: bool = False


class Layout(Protocol):
    """What the caller knows about the table that it expects, which helps a reader to find it.

    The readers know nothing about NLI. `nli.corpus.columns` implements this protocol for pairs.
    """

    @property
    def encoding(self) -> str:
        """The name of the file's text encoding, such as `utf-8`."""
        ...

    def is_header(self, cells: Sequence[str]) -> bool:
        """Return whether `cells` are the column names of the expected table."""
        ...

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        """Return whether `cells` look like a whole row under `header`.

        The alternative is that they are one line of a long cell, split at its commas.
        """
        ...

    def without_header(self, first_row: Sequence[str], place: str) -> list[str]:
        """Return the column names to use for a file in which no header was found.

        Args:
            first_row: The cells of the file's first full row.
            place: The file's name, for error messages.

        Raises:
            InputError: If the file cannot be read without a header.
        """
        ...


def is_blank(values: Sequence[Any]) -> bool:
    """Return whether each of `values` is None or a string of nothing but whitespace."""
    for value in values:
        if value is not None and (not isinstance(value, str) or value.strip()):
            return False
    return True


def escape_formula(value: Any) -> Any:
    """Return `value` with an apostrophe in front if a spreadsheet would run it as a formula.

    This protects people who open a CSV file that this package wrote from untrusted text.
    """
    if not isinstance(value, str):
        return value
    is_formula = FORMULA_START.match(value) and not HYPHEN_OR_NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def unescape_formulas(row: Row) -> Row:
    """Remove from `row` the apostrophes that were put before formulas when it was written."""
    cells = [
        cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell
        for cell in row.values
    ]
    return row._replace(values=cells)


def damaged_file_error(file: File, cause: Exception) -> InputError:
    """Return the error to show a user when reading `file` failed with the exception `cause`."""
    return InputError(
        f"{file} cannot be read ({cause}). It may be damaged or incomplete. "
        "Save or download it again."
    )


def empty_file_error(file: File) -> InputError:
    """Return the error to show a user when `file` has no rows at all."""
    return InputError(f"{file} is empty. Add a header and pairs, or remove the file.")


def read_lines(file: File, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a text file, each with its original line ending.

    Args:
        file: The file to read. It is decompressed if its name ends in `.gz`.
        encoding: The name of the file's text encoding.

    Raises:
        InputError: If a line is not valid in that encoding.
    """
    codec_name, lines_read = codecs.lookup(encoding).name, 0
    with io.TextIOWrapper(_open_binary(file), codec_name, "surrogateescape", newline="") as text:
        try:
            for line in text:
                if not line.isascii():
                    if UNPAIRED_SURROGATE.search(line):
                        raise UnicodeError
                    # Files that were concatenated can have a byte order mark on any line.
                    line = line.removeprefix("\ufeff")
                lines_read += 1
                yield line
        except UnicodeError:
            raise InputError(
                f"{file}, line {lines_read + 1}: not {codec_name.upper()} text. Save the file as "
                "UTF-8, or name its encoding, such as cp1252 or utf-16, with --encoding or "
                "data.encoding."
            ) from None


def _open_binary(file: File) -> Any:
    return gzip.open(str(file)) if file.name.lower().endswith(".gz") else file.open("rb")
