"""Reads the rows of a file in any supported format, choosing the reader by the file's name."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from nli.formats.delimited import read_delimited
from nli.formats.objects import read_json, read_json_lines
from nli.formats.rows import File, Layout, Row, damaged_file_error, read_lines

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".parquet", ".xlsx")
# Matches the first line of a file of JSON or JSON Lines.
JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*([\[{]|$))')
# What reading a truncated or corrupt file raises. KeyError means that a zip file lacks a member.
DAMAGED_FILE_ERRORS = (OSError, EOFError, KeyError, zlib.error, zipfile.BadZipFile)


def suffix_of(file: File) -> str:
    """Return the suffix of `file` in lower case, ignoring `.gz`: `.csv` for `Train.CSV.gz`."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def stem_of(file: File) -> str:
    """Return the name of `file` in lower case, without its suffix: `train` for `Train.CSV.gz`."""
    return Path(file.name.lower().removesuffix(".gz")).stem


def read_table_rows(file: File, layout: Layout) -> Iterator[Row]:
    """Yield the rows of a file, skipping blank ones.

    Args:
        file: The file to read. If its suffix does not give the format, as with `.txt`, its first
            line decides between JSON and delimited text.
        layout: Gives the text encoding and recognises the header.

    Raises:
        InputError: If the file is damaged or is not a valid table.
    """
    try:
        reader = _choose_reader(file, layout.encoding)
        yield from reader(file, layout)
    except DAMAGED_FILE_ERRORS as error:
        raise damaged_file_error(file, error) from None


def _choose_reader(file: File, encoding: str) -> Callable[[File, Layout], Iterator[Row]]:
    suffix = suffix_of(file)
    if suffix in (".jsonl", ".ndjson"):
        return read_json_lines
    if suffix == ".json":
        return read_json
    if suffix in (".csv", ".tsv"):
        return read_delimited
    # The next two readers are imported only when needed, because pyarrow and openpyxl load slowly.
    if suffix == ".parquet":
        from nli.formats.parquet import read_parquet

        return read_parquet
    if suffix == ".xlsx":
        from nli.formats.workbook import read_workbook

        return read_workbook
    first_line = next(filter(str.strip, read_lines(file, encoding)), "")
    return read_json if JSON_START.match(first_line) else read_delimited
