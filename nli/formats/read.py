"""Rows from a file of any type that we read."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import pyarrow.parquet as pq

from nli.errors import InputError
from nli.formats.delimited import read_delimited
from nli.formats.objects import read_json, read_json_lines
from nli.formats.rows import File, Layout, Row, is_blank, read_lines
from nli.formats.workbook import read_workbook

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".parquet", ".xlsx")
JSON = re.compile(r'\s*(\{\s*("|$)|\[\s*([\[{]|$))')
DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    zlib.error,
    zipfile.BadZipFile,
    ParseError,
    pa.ArrowException,
)


def suffix_of(file: File) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def stem_of(file: File) -> str:
    return Path(file.name.lower().removesuffix(".gz")).stem


def read_table_rows(file: File, layout: Layout) -> Iterator[Row]:
    readers = {
        ".jsonl": read_json_lines,
        ".ndjson": read_json_lines,
        ".json": read_json,
        ".parquet": _read_parquet,
        ".xlsx": read_workbook,
        ".csv": read_delimited,
        ".tsv": read_delimited,
    }
    try:
        if not (reader := readers.get(suffix_of(file))):
            first = next(filter(str.strip, read_lines(file, layout.encoding)), "")
            reader = read_json if JSON.match(first) else read_delimited
        yield from reader(file, layout)
    except DAMAGE as error:
        raise InputError(f"{file} cannot be read ({error}). Save or download it again.") from None


def _read_parquet(file: File, layout: Layout) -> Iterator[Row]:
    with file.open("rb") as raw:
        table = pq.ParquetFile(raw, pre_buffer=False, buffer_size=1 << 20)
        header, classes = table.schema_arrow.names, _classes(table.schema_arrow)
        batches = (batch.columns for batch in table.iter_batches(4096))
        rows = (
            row for batch in batches for row in zip(*(x.to_pylist() for x in batch), strict=True)
        )
        for number, values in enumerate(rows, 1):
            if not is_blank(values):
                yield Row(number, header, values, classes)


def _classes(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face's files say what their numbers mean."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            k: list(map(str, about["names"])) for k, about in features.items() if "names" in about
        }
    except (AttributeError, TypeError, KeyError, ValueError):
        return {}
