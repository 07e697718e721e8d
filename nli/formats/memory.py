"""Reads the rows of a table that a Python program holds, such as a DataFrame or a list of tuples.

DataFrames and Hugging Face datasets are recognised by their attributes, so that neither library
has to be imported.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nli.errors import InputError
from nli.formats.rows import Row


@dataclass(frozen=True)
class MemoryTable:
    """Rows that were given as a Python object. They can be read wherever a file can.

    Attributes:
        name: What error messages call the table, in place of a file name.
        rows: The rows, numbered from 1.
        index: The index of the DataFrame that the rows came from, or None for other inputs.
    """

    name: str
    rows: list[Row]
    index: Any = None

    def __str__(self) -> str:
        return self.name


def table_of(data: Any, tuple_columns: Sequence[str]) -> MemoryTable:
    """Convert a Python object that holds pairs to a table of rows.

    Args:
        data: A pandas DataFrame, a Hugging Face dataset, a dictionary of columns, a dictionary
            that is a single row, or an iterable of dictionaries, tuples or lists.
        tuple_columns: The column names for rows that are given as tuples or lists.

    Raises:
        InputError: If `data` has none of these shapes.
    """
    if hasattr(data, "itertuples"):
        return _from_data_frame(data)
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(
            f"The pairs are {repr(data)[:40]}. Pass a DataFrame, a dataset, a dictionary of "
            "columns, or a list of dictionaries or tuples."
        )
    # A Hugging Face dataset stores labels as numbers, and keeps their names in `features`.
    features = getattr(data, "features", None) or {}
    class_names = {
        column: feature.names for column, feature in features.items() if hasattr(feature, "names")
    }
    if hasattr(data, "with_format"):
        data = data.with_format(None)  # Makes a dataset yield Python values instead of tensors.
    items = _rows_from_columns(data) if isinstance(data, Mapping) else data
    rows = [
        Row(number, *_header_and_values(item, number, tuple_columns), class_names)
        for number, item in enumerate(items, 1)
    ]
    return MemoryTable("The pairs", rows)


def _from_data_frame(frame: Any) -> MemoryTable:
    header = [str(name) for name in frame.columns]
    missing_as_none = frame.astype(object).where(frame.notna(), None)
    tuples = missing_as_none.itertuples(index=False, name=None)
    rows = [Row(number, header, values) for number, values in enumerate(tuples, 1)]
    return MemoryTable("The DataFrame", rows, frame.index)


def _rows_from_columns(columns: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    """Turn a dictionary of columns into rows. One with a string or a number in it is one row."""
    if any(hasattr(column, "features") for column in columns.values()):
        raise InputError(f"This dataset has the splits {', '.join(columns)}. Pass one of them.")
    if any(isinstance(value, str) or not isinstance(value, Iterable) for value in columns.values()):
        return [dict(columns)]
    lists = {
        name: list(column.values() if isinstance(column, Mapping) else column)
        for name, column in columns.items()
    }
    if len(set(map(len, lists.values()))) > 1:
        lengths = ", ".join(f"{name} {len(values):,}" for name, values in lists.items())
        raise InputError(
            f"The columns differ in length: {lengths}. Give every column one value for each pair."
        )
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _header_and_values(
    item: Any, number: int, tuple_columns: Sequence[str]
) -> tuple[Sequence[str], list[Any]]:
    """Return a row's column names and its values, with NumPy scalars converted to Python's."""
    if isinstance(item, tuple | list | np.ndarray) and len(item) == len(tuple_columns):
        header, values = list(tuple_columns), list(item)
    elif isinstance(item, Mapping):
        header, values = [str(name) for name in item], list(item.values())
    else:
        raise InputError(
            f"Pair {number} is {repr(item)[:40]}. "
            f"Pass a list of ({', '.join(tuple_columns)}), or a table."
        )
    return header, [value.item() if isinstance(value, np.generic) else value for value in values]
