"""xlsx files."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import iterparse

from nli.errors import InputError
from nli.formats.rows import HEADER_WITHIN, File, Layout, Row, is_blank

Line = tuple[int, list[Any]]


def read_workbook(file: File, layout: Layout) -> Iterator[Row]:
    """The one sheet that has a table. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import

    with file.open("rb") as raw:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(raw, read_only=True, data_only=True)
        sheet, header, start = _find_table(file, book, layout)
        merged = _merged_cells(sheet, f"{file}, sheet {sheet.title!r}", start)
        above: dict[int, tuple[int, Any]] = {}  # by column: a merged cell's last row, and its value
        for number, values in _lines(sheet):
            if number <= start:
                continue
            values += [None] * (len(header) - len(values))
            above |= {k: (last, values[k]) for k, last in merged.get(number, ()) if k < len(header)}
            for column, (last, value) in above.items():
                values[column] = value if number <= last else values[column]
            yield Row(number, header + [""] * (len(values) - len(header)), values)


def _find_table(file: File, book: Any, layout: Layout) -> tuple[Any, list[str], int]:
    """Its sheet, its header, and the header's row."""
    headed, bare, widest = [], [], list[str]()
    for sheet in book.worksheets:
        top = {
            number: _texts(values) for number, values in islice(_lines(sheet), HEADER_WITHIN + 1)
        }
        widest = max(chain([widest], top.values()), key=lambda cells: sum(map(bool, cells)))
        if start := next((number for number in top if layout.is_header(top[number])), None):
            headed.append((start < max(top), sheet, top[start], start))
        elif any(sum(" " in cell.strip() for cell in cells) > 1 for cells in top.values()):
            bare.append(sheet)  # not notes, but a table of text
    tables = [table[1:] for table in headed if table[0]] or [table[1:] for table in headed[:1]]
    if not widest:
        raise InputError(f"{file} is empty. Add a header and pairs, or remove the file.")
    if not tables:
        header = layout.without_header(widest, str(file))
        tables, bare = [(x, header, 0) for x in book.worksheets if any(_lines(x))], []
    if len(tables) > 1:
        names = [sheet.title for sheet, _, _ in tables]
        raise InputError(f"{file} has tables on the sheets {names}. Keep one in a file.")
    if bare:
        raise InputError(
            f"{file}: the sheet {bare[0].title!r} has rows of text and no header. "
            f"Move them to {tables[0][0].title!r}, or remove that sheet."
        )
    return tables[0]


def _texts(values: list[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def _lines(sheet: Any) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state too few rows
    for number, values in enumerate(sheet.values, 1):
        if not is_blank(values):
            yield number, [unescape(x) if isinstance(x, str) else x for x in values]


def _merged_cells(sheet: Any, place: str, start: int) -> dict[int, list[tuple[int, int]]]:
    """By first row: each one's column and last row. A formula with no saved value is refused.

    openpyxl tells neither while it streams, so this reads the sheet's XML.
    """
    from openpyxl.utils.cell import range_boundaries

    merged: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                column, first, _, last = range_boundaries(element.get("ref"))
                merged.setdefault(first, []).append((column - 1, last))
            elif element.tag.endswith("}row"):
                below = int(element.get("r", start + 1)) > start
                for cell in element.iterfind("{*}c[{*}f]") if below else ():
                    if not cell.findtext("{*}v") and cell.get("t") != "str":
                        raise InputError(
                            f"{place}, cell {cell.get('r')}: a formula with no saved value. "
                            "Open the file in a spreadsheet and save it, or write the value."
                        )
                element.clear()
    return merged
