"""Rows as JSON Lines, CSV or Parquet."""

import csv
import io
import json
import math
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from nli.formats.rows import guarded

Rows = Iterable[dict[str, Any]]
ROWS_IN_A_GROUP = 10_000


def kind_of(value: Any) -> str:
    if type(value) is int and abs(value) > 2**53:  # which a float would round
        return "long" if abs(value) < 2**63 else "str"
    return type(value).__name__


def column_type(kinds: set[str]) -> pa.DataType:
    """One that holds values of all these kinds whole. Text can hold any mixture."""
    holds = {pa.bool_(): {"bool"}, pa.int64(): {"int", "long"}, pa.float64(): {"int", "float"}}
    kinds = kinds - {"NoneType"}
    return next((x for x, held in holds.items() if kinds and kinds <= held), pa.string())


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
    return value if isinstance(value, int | float) else guarded(_text(value) or "")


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
