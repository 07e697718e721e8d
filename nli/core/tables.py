"""Reading and writing Arrow tables as Parquet files, which are written atomically.

Each file records a format version in its metadata, so that a release refuses a file that it is
too old to read.
"""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nli.core.files import check_format, read_json, replacing, replacing_folder, write_json

FORMAT_VERSION = 1
FORMAT_KEY = b"rhd-nli.format"


def write_table(path: Path, table: pa.Table) -> None:
    """Write `table` to the Parquet file `path`."""
    write_parts(path, table.schema, [table])


def write_parts(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    """Write one table from consecutive parts, which need not all be in memory at once.

    Args:
        path: The Parquet file to write.
        schema: The schema that every part has.
        parts: The table's rows, in order.
    """
    schema = schema.with_metadata({FORMAT_KEY: str(FORMAT_VERSION)})
    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(part)


def read_table(path: Path, **options: object) -> pa.Table:
    """Read the Parquet file `path`. `options`, such as `columns`, go to pyarrow's `read_table`."""
    version = (pq.read_schema(path).metadata or {}).get(FORMAT_KEY)
    check_format(path, version and int(version), FORMAT_VERSION)
    return pq.read_table(path, **options)


def write_splits(folder: Path, splits: dict[str, pa.Table]) -> None:
    """Replace `folder` with a folder that holds the tables in `splits`.

    Each table is written to `<its name>.parquet`, and `splits.json` lists the names in order.
    """
    with replacing_folder(folder) as draft:
        for name, table in splits.items():
            write_table(draft / f"{name}.parquet", table)
        write_json(draft / "splits.json", list(splits))


def read_splits(folder: Path, **options: object) -> dict[str, pa.Table]:
    """Read the tables that `write_splits` wrote to `folder`. `options` go to `read_table`."""
    names = read_json(folder / "splits.json")
    return {name: read_table(folder / f"{name}.parquet", **options) for name in names}
