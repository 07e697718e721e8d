"""CSV and TSV files, as spreadsheets and the corpora write them."""

import csv
from collections.abc import Iterator
from itertools import islice

from nli.corpus.columns import Columns, plain
from nli.corpus.labelling import looks_like_label
from nli.errors import InputError
from nli.formats.rows import HEADER_WITHIN, File, Record, is_blank, read_lines

SEPARATORS = "\t,;|"


def read_delimited(file: File, columns: Columns) -> Iterator[Record]:
    table = _Table(file, columns)
    header = table.header
    positions = columns.checked(header, f"{file}, row {table.header_row}")
    needed = max(positions[name] for name in columns.required) + 1
    # GLUE's SNLI rows have up to five annotators' labels under one heading, then the gold one.
    ends_with_gold_label = [plain(name) for name in header[-2:]] == ["label1", "goldlabel"]
    for number, cells in table.rows():
        if is_blank(cells):
            continue
        if ends_with_gold_label and len(cells) > len(header):
            cells[len(header) - 1 :] = cells[-1:]
        if len(cells) < needed or not is_blank(cells[len(header) :]):
            raise InputError(
                f"{file}, row {number}: {len(cells)} fields under a header of {len(header)}. "
                "Fill in the row, or quote text that holds the separator."
            )
        yield Record(number, header, cells[: len(header)], positions)


class _Table:
    """The header tells the separator; any title above it is passed over."""

    def __init__(self, file: File, columns: Columns) -> None:
        self.file, self.columns = file, columns
        self.header_row, self.separator, self.header = self._find_header()

    def _find_header(self) -> tuple[int, str, list[str]]:
        filled = (
            x for x in enumerate(read_lines(self.file), 1) if x[1].strip(f"{SEPARATORS} \r\n")
        )
        if not (top := list(islice(filled, HEADER_WITHIN))):
            raise InputError(f"{self.file} is empty. Add a header and pairs, or remove the file.")
        for number, line in top:
            for separator in SEPARATORS:
                start = line[: csv.field_size_limit()]
                header = next(csv.reader([start], delimiter=separator))
                if self.columns.is_header(header):
                    while not header[-1].strip():
                        header.pop()
                    return number, separator, header
        raise InputError(
            f"{self.file} has no header in its first {HEADER_WITHIN} rows. {self.columns.remedy}"
        )

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if self.separator == "\t" and not self._is_quoted():
            return ((number, self._split(line)) for number, line in self._body())
        return ((number, cells) for number, cells, _ in self._records())

    def _body(self) -> Iterator[tuple[int, str]]:
        return islice(enumerate(read_lines(self.file), 1), self.header_row, None)

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.separator)

    def _is_quoted(self) -> bool:
        """Whether quotes wrap fields, as in a spreadsheet's TSV. In the corpora's they are text."""
        try:
            for _, cells, source in self._records():
                bare = any('"' in x and x.replace('"', '""') + '"' not in source for x in cells)
                if bare or len(cells) < len(self.header) == len(self._split(source)):
                    return False
        except InputError:
            return False
        return True

    def _records(self) -> Iterator[tuple[int, list[str], str]]:
        """Each record under CSV's quoting rules: its first row, its cells and its source text."""
        spanned: list[str] = []

        def feed() -> Iterator[str]:
            for _, line in self._body():
                spanned.append(line)
                yield line

        number = self.header_row + 1
        spaced = self.separator != "\t"
        try:
            for cells in csv.reader(
                feed(), delimiter=self.separator, strict=True, skipinitialspace=spaced
            ):
                if len(spanned) > 1 and sum(map(self._is_whole_row, spanned)) > 1:
                    raise csv.Error("it would join several rows")
                yield number, cells, "".join(spanned)
                number += len(spanned)
                spanned.clear()
        except csv.Error as error:
            raise InputError(
                f"{self.file}, row {number}: a stray quote or an overlong field ({error}). Wrap "
                'text that holds quotes in quotes and write each inner one as "", or save as xlsx.'
            ) from None

    def _is_whole_row(self, line: str) -> bool:
        """Where no label is needed, the number of fields is all there is to go by."""
        cells = self._split(line)
        if len(cells) == len(self.header) and "label" not in self.columns.required:
            return True
        return len(cells) >= len(self.header) and any(map(looks_like_label, cells))
