"""Reads the rows of an Excel workbook (.xlsx). Importing this module imports openpyxl."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from nli.errors import InputError
from nli.formats.rows import (
    HEADER_SEARCH_ROWS,
    File,
    Layout,
    Row,
    damaged_file_error,
    empty_file_error,
    is_blank,
)


class _SheetTable(NamedTuple):
    """Where a table is in a workbook.

    Attributes:
        sheet: The openpyxl worksheet.
        header: The names of the columns.
        header_row: The number of the header's row, counted from 1, or 0 if the sheet has none.
    """

    sheet: Any
    header: list[str]
    header_row: int


def read_workbook(file: File, layout: Layout) -> Iterator[Row]:
    """Yield the rows of the one sheet in a workbook that holds a table.

    A formula is read as the value that was saved with it. A cell that is merged across several
    rows gives its value to each of them.

    Args:
        file: The workbook to read.
        layout: Recognises the header.

    Raises:
        InputError: If no sheet or several sheets hold a table, or a formula has no saved value.
    """
    try:
        with file.open("rb") as stream:
            # openpyxl warns about styles and extensions that it does not support.
            with warnings.catch_warnings(action="ignore"):
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            yield from _table_rows(file, _find_table(file, workbook, layout))
    except ParseError as error:
        raise damaged_file_error(file, error) from None


def _table_rows(file: File, table: _SheetTable) -> Iterator[Row]:
    sheet, header, header_row = table
    merges_by_first_row = _scan_sheet_xml(sheet, f"{file}, sheet {sheet.title!r}", header_row)
    # For each column, the last row and the value of the latest merged cell that started in it.
    latest_merges: dict[int, tuple[int, Any]] = {}
    for number, values in _non_blank_rows(sheet):
        if number <= header_row:
            continue
        values += [None] * (len(header) - len(values))
        for column, last_row in merges_by_first_row.get(number, ()):
            if column < len(header):
                latest_merges[column] = last_row, values[column]
        for column, (last_row, merged_value) in latest_merges.items():
            if number <= last_row:
                values[column] = merged_value
        yield Row(number, header + [""] * (len(values) - len(header)), values)


def _find_table(file: File, workbook: Any, layout: Layout) -> _SheetTable:
    """Find the workbook's only table. Sheets of notes, and sheets with only a header, are skipped.

    A second sheet that seems to hold data is an error, so that no rows are lost unnoticed.
    """
    tables: list[_SheetTable] = []
    tables_without_rows: list[_SheetTable] = []
    headerless_sheets = []
    widest_row: list[str] = []
    for sheet in workbook.worksheets:
        top_rows = {
            number: ["" if value is None else str(value) for value in values]
            for number, values in islice(_non_blank_rows(sheet), HEADER_SEARCH_ROWS + 1)
        }
        widest_row = max([widest_row, *top_rows.values()], key=_count_filled_cells)
        header_row = next((number for number in top_rows if layout.is_header(top_rows[number])), 0)
        if not header_row:
            if any(map(_looks_like_text_data, top_rows.values())):
                headerless_sheets.append(sheet)
        elif header_row < max(top_rows):
            tables.append(_SheetTable(sheet, top_rows[header_row], header_row))
        else:
            tables_without_rows.append(_SheetTable(sheet, top_rows[header_row], header_row))
    if not widest_row:
        raise empty_file_error(file)

    tables = tables or tables_without_rows[:1]
    if not tables:
        header = layout.without_header(widest_row, str(file))
        used_sheets = [sheet for sheet in workbook.worksheets if any(_non_blank_rows(sheet))]
        tables = [_SheetTable(sheet, header, 0) for sheet in used_sheets]
        headerless_sheets = []
    if len(tables) > 1:
        titles = [table.sheet.title for table in tables]
        raise InputError(
            f"{file} has tables on the sheets {titles}, and only one can be read. "
            "Save each sheet as a file of its own."
        )
    if headerless_sheets:
        raise InputError(
            f"{file}: the sheet {headerless_sheets[0].title!r} has rows of text and no header. "
            f"Move them to {tables[0].sheet.title!r}, or remove that sheet."
        )
    return tables[0]


def _count_filled_cells(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _looks_like_text_data(cells: list[str]) -> bool:
    """Return whether two or more cells have several words, which is rare in a row of notes."""
    return sum(" " in cell.strip() for cell in cells) > 1


def _non_blank_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Yield the number and the values of each row that is not blank."""
    sheet.reset_dimensions()  # Some programs record fewer rows than the sheet really has.
    for number, values in enumerate(sheet.values, 1):
        if not is_blank(values):
            yield number, [unescape(value) if isinstance(value, str) else value for value in values]


def _scan_sheet_xml(sheet: Any, place: str, header_row: int) -> dict[int, list[tuple[int, int]]]:
    """Find a sheet's merged cells, and refuse formulas below the header that have no saved value.

    openpyxl reports neither in its streaming mode, so this reads the sheet's XML directly.

    Returns:
        For each row in which merged cells start, the column index and the last row of each.
    """
    merges_by_first_row: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                column, first_row, _, last_row = range_boundaries(element.get("ref"))
                merges_by_first_row.setdefault(first_row, []).append((column - 1, last_row))
            elif element.tag.endswith("}row"):
                if int(element.get("r", header_row + 1)) > header_row:
                    _check_formulas_have_values(element, place)
                element.clear()
    return merges_by_first_row


def _check_formulas_have_values(row: Element, place: str) -> None:
    # In a sheet's XML, <c> is a cell, <f> its formula and <v> its saved value. The attribute `r`
    # is the cell's address, and t="str" marks a formula whose result is text, which may be empty.
    for cell in row.iterfind("{*}c[{*}f]"):
        if not cell.findtext("{*}v") and cell.get("t") != "str":
            raise InputError(
                f"{place}, cell {cell.get('r')}: a formula with no saved value cannot be read. "
                "Open the file in a spreadsheet and save it, or replace the formula with its value."
            )
