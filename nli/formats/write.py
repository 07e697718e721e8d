"""Rows as JSON Lines, CSV or Parquet."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

Rows = Iterable[dict[str, Any]]
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
ROWS_IN_A_GROUP = 10_000


def column_type(kinds: set[type]) -> pa.DataType:
    """For values of these Python types. Text can hold any mixture."""
    kinds = kinds - {type(None)}
    if kinds in ({float}, {int, float}):
        return pa.float64()
    return pa.int64() if kinds == {int} else pa.bool_() if kinds == {bool} else pa.string()


def write_jsonl(stream: BinaryIO, rows: Rows, schema: pa.Schema) -> None:
    for row in rows:
        stream.write(f"{_json(row)}\n".encode())


def write_csv(stream: BinaryIO, rows: Rows, schema: pa.Schema) -> None:
    """All text is quoted, so that it stays whole whichever separator a spreadsheet expects."""
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    try:
        writer.writerow(map(_cell, schema.names))
        writer.writerows([_cell(row.get(name)) for name in schema.names] for row in rows)
    finally:
        text.detach()


def write_parquet(stream: BinaryIO, rows: Rows, schema: pa.Schema) -> None:
    texts = [column.name for column in schema if column.type == pa.string()]
    typed = (row | {name: _text(row.get(name)) for name in texts} for row in rows)
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        while group := list(islice(typed, ROWS_IN_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "parquet": write_parquet}


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if isinstance(value, int | float):
        return value
    text = _text(value) or ""
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def _text(value: Any) -> str | None:
    if value is None:
        return None
    return _json(value) if isinstance(value, dict | list) else str(value)


def _json(value: Any) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, default=str)


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
