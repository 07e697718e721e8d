"""The one reader of files of pairs, for training, evaluation and prediction."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import pyarrow.parquet as pq

from nli.corpus.columns import Columns
from nli.errors import InputError
from nli.formats.delimited import read_delimited
from nli.formats.objects import read_json, read_json_lines
from nli.formats.rows import File, Record, is_blank, open_bytes
from nli.formats.workbook import read_workbook

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".txt", ".parquet", ".xlsx")
DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    zlib.error,
    zipfile.BadZipFile,
    ParseError,
    pa.ArrowException,
)
USUAL = Columns()


def suffix_of(file: File) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def stem_of(file: File) -> str:
    return Path(file.name.lower().removesuffix(".gz")).stem


def read_records(file: File, columns: Columns = USUAL) -> Iterator[Record]:
    readers = {
        ".jsonl": read_json_lines,
        ".json": read_json,
        ".parquet": _read_parquet,
        ".xlsx": read_workbook,
    }
    try:
        suffix = suffix_of(file)
        if suffix not in SUFFIXES and _begins_like_json(file):
            suffix = ".json"
        yield from readers.get(suffix, read_delimited)(file, columns)
    except DAMAGE as error:
        raise InputError(f"{file} cannot be read ({error}). Save or download it again.") from None


def read_rows(file: File, columns: Columns = USUAL) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's number, and its fields under our own names."""
    return ((record.row, record.fields) for record in read_records(file, columns))


def _begins_like_json(file: File) -> bool:
    with open_bytes(file) as stream:
        return stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")


def _read_parquet(file: File, columns: Columns) -> Iterator[Record]:
    with file.open("rb") as raw:
        table = pq.ParquetFile(raw, pre_buffer=False, buffer_size=1 << 20)
        header = table.schema_arrow.names
        positions = columns.checked(header, f"{file}, row 1")
        label = positions.get("label")
        names = None if label is None else _label_names(table.schema_arrow, header[label])
        batches = (batch.columns for batch in table.iter_batches(4096))
        rows = (
            row for batch in batches for row in zip(*(x.to_pylist() for x in batch), strict=True)
        )
        for number, values in enumerate(rows, 1):
            if not is_blank(values):
                yield Record(number, header, values, positions, names)


def _label_names(schema: pa.Schema, column: str) -> list[str] | None:
    """Hugging Face's files say what their numbers mean."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return [str(name) for name in features[column]["names"]]
    except (TypeError, KeyError, ValueError):
        return None
