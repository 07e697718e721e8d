"""Reads the rows of a Parquet file. Importing this module imports pyarrow."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nli.formats.rows import File, Layout, Row, damaged_file_error, is_blank

ROWS_PER_BATCH = 4096


def read_parquet(file: File, layout: Layout) -> Iterator[Row]:
    """Yield the rows of a Parquet file that are not blank, reading one batch at a time.

    Args:
        file: The file to read.
        layout: Not used, because a Parquet file always names its columns. It is accepted so that
            all readers can be called in the same way.
    """
    try:
        with file.open("rb") as stream:
            parquet = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
            header, class_names = parquet.schema_arrow.names, _class_names(parquet.schema_arrow)
            for number, values in enumerate(_row_values(parquet), 1):
                if not is_blank(values):
                    yield Row(number, header, values, class_names)
    except pa.ArrowException as error:
        raise damaged_file_error(file, error) from None


def _row_values(parquet: pq.ParquetFile) -> Iterator[tuple[Any, ...]]:
    for batch in parquet.iter_batches(ROWS_PER_BATCH):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Return the names of the classes 0, 1 and so on for each column that has them.

    Files written by Hugging Face's `datasets` library keep these names in their metadata.
    """
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column: list(map(str, feature["names"]))
            for column, feature in features.items()
            if "names" in feature
        }
    except (AttributeError, TypeError, KeyError, ValueError):
        return {}
