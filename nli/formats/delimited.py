"""CSV and TSV files, as spreadsheets and the corpora write them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from statistics import median_high

from nli.errors import InputError
from nli.formats.rows import HEADER_SEARCH_ROWS, File, Layout, Row, is_blank, read_lines

SEPARATORS = "\t,;|"


def read_delimited(file: File, layout: Layout) -> Iterator[Row]:
    table = _Table(file, layout)
    for number, cells in table.rows():
        if not is_blank(cells):
            yield Row(number, table.header, cells, delimited=True)


class _Table:
    """The header tells the separator; any title above it is passed over."""

    def __init__(self, file: File, layout: Layout) -> None:
        self.file, self.layout = file, layout
        self.header_row, self.separator, self.header = self._find_header()

    def _lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(read_lines(self.file, self.layout.encoding), 1)

    def _find_header(self) -> tuple[int, str, list[str]]:
        filled = (x for x in self._lines() if x[1].strip(f"{SEPARATORS} \r\n"))
        if not (top := dict(islice(filled, HEADER_SEARCH_ROWS))):
            raise InputError(f"{self.file} is empty. Add a header and pairs, or remove the file.")
        split = {each: {n: _cells(line, each) for n, line in top.items()} for each in SEPARATORS}
        for number in top:
            for separator in SEPARATORS:
                if self.layout.is_header(header := split[separator][number]):
                    return number, separator, header

        widths = {each: median_high(map(len, split[each].values())) for each in SEPARATORS}
        separator = "\t" if widths["\t"] > 1 else max(widths, key=widths.__getitem__)
        first = next(x for x in split[separator].values() if len(x) >= widths[separator])
        return 0, separator, self.layout.without_header(first, str(self.file))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if self.separator == "\t" and not self._is_quoted():
            body = islice(self._lines(), self.header_row, None)
            return ((number, line.rstrip("\r\n").split("\t")) for number, line in body)
        return ((number, cells) for number, cells, _ in self._records())

    def _is_quoted(self) -> bool:
        """Whether quotes wrap fields, as in a spreadsheet's TSV. In the corpora's they are text."""
        try:
            for _, cells, source in self._records():
                bare = any('"' in x and x.replace('"', '""') + '"' not in source for x in cells)
                if bare or len(cells) < len(self.header) == source.count("\t") + 1:
                    return False
        except InputError:
            return False
        return True

    def _records(self) -> Iterator[tuple[int, list[str], str]]:
        """Each record under CSV's quoting rules: its row, its cells and its source text.

        Rows are counted as a spreadsheet shows them, so a line break in a cell starts no new one.
        """
        spanned: list[str] = []

        def feed() -> Iterator[str]:
            for _, line in islice(self._lines(), self.header_row, None):
                spanned.append(line)
                yield line

        above = (
            line[: csv.field_size_limit()] for _, line in islice(self._lines(), self.header_row)
        )
        number = sum(1 for _ in csv.reader(above, delimiter=self.separator)) + 1
        spaced = self.separator != "\t"
        try:
            for cells in csv.reader(
                feed(), delimiter=self.separator, strict=True, skipinitialspace=spaced
            ):
                if len(spanned) > 1 and all(map(self._is_whole_row, (spanned[0], spanned[-1]))):
                    raise csv.Error("it would join several rows")
                yield number, cells, "".join(spanned)
                number += 1
                spanned.clear()
        except csv.Error as error:
            raise InputError(
                f"{self.file}, row {number}: a stray quote or an overlong field ({error}). Wrap "
                'text that holds quotes in quotes and write each inner one as "", or save as xlsx.'
            ) from None

    def _is_whole_row(self, line: str) -> bool:
        """A mark before a space or inside a number is prose, unless the header is spaced too."""
        mark = re.escape(self.separator)
        if self.separator != "\t" and not self.header[-1].startswith(" "):
            mark += r"(?!\s|$|(?<=\d,)\d{3}\b)"
        cells = re.split(mark, line.rstrip("\r\n"))
        return len(cells) >= len(self.header) and self.layout.is_row(self.header, cells)


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return cells
