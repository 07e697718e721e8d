"""What the reader of every file type gives, and a file's lines."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nli.errors import InputError

File = Path | zipfile.Path
HEADER_WITHIN = 20  # rows that are not empty
UNDECODED = re.compile("[\ud800-\udfff]")


class Record(NamedTuple):
    row: int  # as an editor or a spreadsheet counts; in JSON and Parquet, from the first pair
    header: Sequence[str]
    values: Sequence[Any]  # a short row has fewer than the header
    positions: dict[str, int]  # of the fields that we know
    label_names: Sequence[str] | None = None  # what the file itself says its numbers mean

    @property
    def fields(self) -> dict[str, Any]:
        found = {k: self.values[i] for k, i in self.positions.items() if i < len(self.values)}
        return found | {"label_names": self.label_names}


def is_blank(values: Sequence[Any]) -> bool:
    return all(value is None or (isinstance(value, str) and not value.strip()) for value in values)


def open_bytes(file: File) -> Any:
    return gzip.open(str(file)) if file.name.lower().endswith(".gz") else file.open("rb")


def read_lines(file: File) -> Iterator[str]:
    with io.TextIOWrapper(open_bytes(file), "utf-8-sig", "surrogateescape", newline="") as text:
        for number, line in enumerate(text, 1):
            if not line.isascii() and UNDECODED.search(line):
                raise InputError(f"{file}, row {number}: not UTF-8 text. Save the file as UTF-8.")
            yield line
