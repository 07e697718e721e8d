"""Parquet files that carry their format version."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nli.core.files import check_format, read_json, replacing, replacing_folder, write_json

FORMAT = 1
FORMAT_KEY = b"rhd-nli.format"


def write_table(path: Path, table: pa.Table) -> None:
    write_parts(path, table.schema, [table])


def write_parts(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    """Write one table from parts that need not be in memory together."""
    schema = schema.with_metadata({FORMAT_KEY: str(FORMAT)})
    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(part)


def read_table(path: Path, **options: object) -> pa.Table:
    version = (pq.read_schema(path).metadata or {}).get(FORMAT_KEY)
    check_format(path, version and int(version), FORMAT)
    return pq.read_table(path, **options)


def write_splits(folder: Path, splits: dict[str, pa.Table]) -> None:
    """Write `<split>.parquet` for each split, and `splits.json`, which lists them."""
    with replacing_folder(folder) as draft:
        for name, table in splits.items():
            write_table(draft / f"{name}.parquet", table)
        write_json(draft / "splits.json", list(splits))


def read_splits(folder: Path, **options: object) -> dict[str, pa.Table]:
    names = read_json(folder / "splits.json")
    return {name: read_table(folder / f"{name}.parquet", **options) for name in names}
