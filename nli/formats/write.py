"""Writes rows as JSON Lines, CSV or Parquet.

The three writers take the same arguments, so a caller can pick one from `WRITERS` by the name of
the format. pyarrow is slow to import, so it is imported only when a Parquet file is written.
"""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping, Set
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO

from nli.formats.rows import escape_formula

if TYPE_CHECKING:
    import pyarrow as pa

Rows = Iterable[dict[str, Any]]
# A column's type is given in one of three ways: by name ("float32", "string", "bool"), as the set
# of results that `kind_of` gives for the column's values, or as a pyarrow type.
type ColumnType = str | Set[str] | pa.DataType
# The columns to write, in order: a mapping from each name to its type, or a pyarrow schema.
type OutputColumns = Mapping[str, ColumnType] | pa.Schema

PARQUET_ROW_GROUP_SIZE = 10_000
_STRICT_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def kind_of(value: Any) -> str:
    """Return the name of the type of `value`, from which `column_type` chooses a Parquet type.

    Large integers are special. One that a 64-bit float would round is called `long`, and one that
    does not fit in 64 bits at all is called `str`, because it can only be stored as text.
    """
    if type(value) is int and abs(value) > 2**53:
        return "long" if abs(value) < 2**63 else "str"
    return type(value).__name__


def column_type(description: ColumnType) -> "pa.DataType":
    """Return the pyarrow type for a column's `description`, which `ColumnType` explains.

    For a set of kinds, the type stores values of all those kinds without loss. It is `string`
    when no boolean or numeric type can do that.
    """
    import pyarrow as pa

    if isinstance(description, str):
        return pa.type_for_alias(description)
    if not isinstance(description, Set):
        return description
    kinds = set(description) - {"NoneType"}
    kinds_by_type = {
        pa.bool_(): {"bool"},
        pa.int64(): {"int", "long"},
        pa.float64(): {"int", "float"},
    }
    for arrow_type, storable_kinds in kinds_by_type.items():
        if kinds and kinds <= storable_kinds:
            return arrow_type
    return pa.string()


def write_jsonl(stream: BinaryIO, rows: Rows, columns: OutputColumns) -> None:
    """Write each row as one line of JSON in UTF-8. NaN and infinity are written as null.

    Args:
        stream: The open binary file to write to.
        rows: One dictionary for each row. All its keys are written.
        columns: Not used. It is accepted so that all writers can be called in the same way.
    """
    for row in rows:
        stream.write(f"{_to_json(row)}\n".encode())


def write_csv(stream: BinaryIO, rows: Rows, columns: OutputColumns) -> None:
    """Write a header and the rows as CSV in UTF-8.

    All text is quoted, so that a cell stays whole whichever separator a spreadsheet expects. Text
    that a spreadsheet would run as a formula gets an apostrophe in front.

    Args:
        stream: The open binary file to write to. It is left open.
        rows: One dictionary for each row. A missing key gives an empty cell.
        columns: The columns to write, in order. Only their names are used.
    """
    names = list(columns) if isinstance(columns, Mapping) else columns.names
    text_stream = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text_stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    try:
        writer.writerow(map(_to_csv_cell, names))
        writer.writerows([_to_csv_cell(row.get(name)) for name in names] for row in rows)
    finally:
        text_stream.detach()


def write_parquet(stream: BinaryIO, rows: Rows, columns: OutputColumns) -> None:
    """Write the rows as a Parquet file, holding only one row group in memory at a time.

    Args:
        stream: The open binary file to write to.
        rows: One dictionary for each row. A missing key gives a null.
        columns: The columns to write and their types. Values in a string column are converted to
            text, lists and dictionaries as JSON.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = columns
    if isinstance(columns, Mapping):
        schema = pa.schema({name: column_type(given) for name, given in columns.items()})
    text_columns = [column.name for column in pa.schema(schema) if column.type == pa.string()]
    typed_rows = (row | {name: _to_text(row.get(name)) for name in text_columns} for row in rows)
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        while row_group := list(islice(typed_rows, PARQUET_ROW_GROUP_SIZE)):
            writer.write_table(pa.Table.from_pylist(row_group, schema))


WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "parquet": write_parquet}


def _to_csv_cell(value: Any) -> Any:
    if type(value) is str:
        return escape_formula(value)
    return value if isinstance(value, int | float) else escape_formula(_to_text(value) or "")


def _to_text(value: Any) -> str | None:
    if value is None:
        return None
    return _to_json(value) if isinstance(value, dict | list) else str(value)


def _to_json(value: Any) -> str:
    try:
        return _STRICT_JSON_ENCODER.encode(value)
    except ValueError:  # The value contains NaN or infinity, which JSON cannot express.
        return json.dumps(_replace_non_finite(value), ensure_ascii=False, default=str)


def _replace_non_finite(value: Any) -> Any:
    """Replace NaN and infinity with None, at any depth of lists and dictionaries."""
    if isinstance(value, dict):
        return {key: _replace_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replace_non_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
