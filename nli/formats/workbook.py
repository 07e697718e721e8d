"""xlsx files."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from nli.corpus.columns import Columns
from nli.errors import InputError
from nli.formats.rows import HEADER_WITHIN, File, Record, is_blank


def read_workbook(file: File, columns: Columns) -> Iterator[Record]:
    """The one sheet that has a header. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import

    with file.open("rb") as raw:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(raw, read_only=True, data_only=True)
        tables = {
            sheet.title: (number, header, rows)
            for sheet in book.worksheets
            for rows in [_filled_rows(sheet)]
            for number, header in islice(_headers(rows, columns), 1)
        }
        if not tables:
            raise InputError(
                f"{file} has no header in the first {HEADER_WITHIN} rows of any sheet. "
                f"{columns.remedy}"
            )
        if len(tables) > 1:
            raise InputError(f"{file} has pairs on the sheets {list(tables)}. Keep one in a file.")
        [(number, header, rows)] = tables.values()
        positions = columns.checked(header, f"{file}, row {number}")
        for number, values in rows:
            unnamed = [""] * (len(values) - len(header))
            yield Record(number, header + unnamed, values, positions)


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state too few rows
    for number, values in enumerate(sheet.values, 1):
        if not is_blank(values):
            yield number, [unescape(x) if isinstance(x, str) else x for x in values]


def _headers(
    rows: Iterator[tuple[int, list[Any]]], columns: Columns
) -> Iterator[tuple[int, list[str]]]:
    for number, values in islice(rows, HEADER_WITHIN):
        header = ["" if value is None else str(value) for value in values]
        if columns.is_header(header):
            yield number, header
