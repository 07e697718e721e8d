"""Reads delimited text (CSV and TSV), as spreadsheets and NLI corpora write it.

The separator is detected from the header, and title lines above the header are skipped. Quotation
marks need care: in a spreadsheet's file they enclose a cell, but in the tab-separated files of
corpora such as SNLI they are ordinary text.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from nli.errors import InputError
from nli.formats.rows import (
    HEADER_SEARCH_ROWS,
    File,
    Layout,
    Row,
    empty_file_error,
    is_blank,
    read_lines,
)

SEPARATORS = "\t,;|"  # In the order in which they are tried.
MAX_CELL_CHARACTERS = 20_000_000  # A cell may hold a whole document.


def read_delimited(file: File, layout: Layout) -> Iterator[Row]:
    """Yield the rows below the header of a CSV or TSV file, skipping blank ones.

    Args:
        file: The file to read.
        layout: Gives the text encoding and recognises the header.

    Raises:
        InputError: If the file is empty, has no usable header, or has an unbalanced quotation mark.
    """
    table = _DelimitedFile(file, layout)
    for number, cells in table.rows():
        if not is_blank(cells):
            yield Row(number, table.header, cells, delimited=True)


class _DelimitedFile:
    """A CSV or TSV file whose header and separator have been detected.

    Attributes:
        header_line: The number of the header's line, counted from 1, or 0 if the file has none.
        separator: The character between cells.
        header: The names of the columns.
    """

    def __init__(self, file: File, layout: Layout) -> None:
        self.file, self.layout = file, layout
        self.header_line, self.separator, self.header = self._find_header()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and the cells of each row below the header."""
        if self.separator == "\t" and not self._uses_csv_quoting():
            lines = enumerate(self._lines_below_header(), self.header_line + 1)
            return ((number, line.rstrip("\r\n").split("\t")) for number, line in lines)
        return ((number, cells) for number, cells, _ in self._parse_as_csv())

    def _lines(self) -> Iterator[str]:
        return read_lines(self.file, self.layout.encoding)

    def _lines_below_header(self) -> Iterator[str]:
        return islice(self._lines(), self.header_line, None)

    def _find_header(self) -> tuple[int, str, list[str]]:
        """Return the header's line number, the separator and the column names."""
        filled_lines = (
            (number, line)
            for number, line in enumerate(self._lines(), 1)
            if line.strip(f"{SEPARATORS} \r\n")
        )
        top_lines = dict(islice(filled_lines, HEADER_SEARCH_ROWS))
        if not top_lines:
            raise empty_file_error(self.file)
        for number, line in top_lines.items():
            for separator in SEPARATORS:
                if self.layout.is_header(cells := _split_line(line, separator)):
                    return number, separator, cells
        separator, first_row = _guess_separator(list(top_lines.values()))
        return 0, separator, self.layout.without_header(first_row, str(self.file))

    def _uses_csv_quoting(self) -> bool:
        """Return whether quotation marks in this tab-separated file enclose cells.

        The whole file is parsed under CSV's rules. The marks count as ordinary text if parsing
        fails, if a cell has a mark that is not escaped, or if marks join two cells of a full row.
        """
        try:
            for _, cells, source_text in self._parse_as_csv():
                if '"' not in source_text:
                    continue
                has_unescaped_quote = any(
                    '"' in cell and cell.replace('"', '""') + '"' not in source_text
                    for cell in cells
                )
                joins_cells = len(cells) < len(self.header) == source_text.count("\t") + 1
                if has_unescaped_quote or joins_cells:
                    return False
        except InputError:
            return False
        return True

    def _parse_as_csv(self) -> Iterator[tuple[int, list[str], str]]:
        """Yield each row's number, cells and source text, following CSV's quoting rules.

        Rows are numbered as a spreadsheet shows them: a line break inside a cell starts no new row.
        """
        row_lines: list[str] = []  # The lines that the parser has consumed for the current row.

        def recorded_lines() -> Iterator[str]:
            for line in self._lines_below_header():
                row_lines.append(line)
                yield line

        number = self._header_row_number() + 1
        reader = csv.reader(
            recorded_lines(),
            delimiter=self.separator,
            strict=True,
            skipinitialspace=self.separator != "\t",
        )
        try:
            for cells in _with_long_cells(reader):
                # Two stray quotation marks would turn all rows between them into one cell.
                if (
                    len(row_lines) > 1
                    and self._looks_like_whole_row(row_lines[0])
                    and self._looks_like_whole_row(row_lines[-1])
                ):
                    raise csv.Error("it would join several rows")
                yield number, cells, "".join(row_lines)
                number += 1
                row_lines.clear()
        except csv.Error as error:
            raise InputError(
                f"{self.file}, row {number}: a stray quote or an overlong field makes this row "
                f"unreadable ({error}). Put quotation marks around each cell that contains one and "
                'write the inner ones as "", or save the file as xlsx.'
            ) from None

    def _header_row_number(self) -> int:
        """Return the header's row in a spreadsheet, where a title of several lines is one row."""
        top_lines = islice(self._lines(), self.header_line)
        shortened_lines = (line[: csv.field_size_limit()] for line in top_lines)
        return sum(1 for _ in csv.reader(shortened_lines, delimiter=self.separator))

    def _looks_like_whole_row(self, line: str) -> bool:
        """Return whether `line` looks like a complete row, and not like one line of a long cell."""
        separator_pattern = re.escape(self.separator)
        header_has_spaces_after_separators = self.header[-1].startswith(" ")
        if self.separator != "\t" and not header_has_spaces_after_separators:
            # Before a space, at the end of the line or inside a number such as 1,000, the
            # separator is probably the punctuation of a sentence.
            separator_pattern += r"(?!\s|$|(?<=\d,)\d{3}\b)"
        cells = re.split(separator_pattern, line.rstrip("\r\n"))
        return len(cells) >= len(self.header) and self.layout.is_row(self.header, cells)


def _with_long_cells(reader: Iterator[list[str]]) -> Iterator[list[str]]:
    """Yield the reader's rows. Its limit on cells belongs to the process, so it is put back."""
    while True:
        limit = csv.field_size_limit(MAX_CELL_CHARACTERS)
        try:
            cells = next(reader, None)
        finally:
            csv.field_size_limit(limit)
        if cells is None:
            return
        yield cells


def _guess_separator(lines: list[str]) -> tuple[str, list[str]]:
    """Return the separator of a file without a header, and the cells of its first full row.

    A tab is chosen if the typical line has one. Otherwise the separator that gives the typical
    line the most cells is chosen.
    """
    rows = {separator: [_split_line(line, separator) for line in lines] for separator in SEPARATORS}
    median_width = {
        separator: sorted(map(len, rows[separator]))[len(lines) // 2] for separator in SEPARATORS
    }
    chosen = "\t" if median_width["\t"] > 1 else max(median_width, key=median_width.__getitem__)
    return chosen, next(cells for cells in rows[chosen] if len(cells) >= median_width[chosen])


def _split_line(line: str, separator: str) -> list[str]:
    """Split one line into cells, and drop the empty cells at its end."""
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return cells
