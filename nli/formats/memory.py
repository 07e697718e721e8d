"""Rows from a table that a Python program holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nli.errors import InputError
from nli.formats.rows import Row

KINDS = "Pass a DataFrame, a dataset, a dictionary of columns, or a list of dictionaries or tuples."


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[Row]  # numbered from 1
    index: Any = None  # a DataFrame's

    def __str__(self) -> str:
        return self.name


def table_of(data: Any, tuples: Sequence[str]) -> Table:
    """`tuples` names the items of a row that is a tuple. No library is imported for its type."""
    if hasattr(data, "itertuples"):
        header = [str(name) for name in data.columns]
        values = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
        rows = [Row(k, header, row) for k, row in enumerate(values, 1)]
        return Table("The DataFrame", rows, data.index)
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(f"The pairs are {repr(data)[:40]}. {KINDS}")
    features = getattr(data, "features", None) or {}  # a Hugging Face dataset names its numbers
    classes = {name: kind.names for name, kind in features.items() if hasattr(kind, "names")}
    if hasattr(data, "with_format"):
        data = data.with_format(None)
    items = _by_row(data) if isinstance(data, Mapping) else data
    return Table(
        "The pairs", [Row(k, *_named(x, k, tuples), classes) for k, x in enumerate(items, 1)]
    )


def _by_row(columns: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    if any(hasattr(column, "features") for column in columns.values()):
        raise InputError(f"This dataset has the splits {', '.join(columns)}. Pass one of them.")
    if any(isinstance(x, str) or not isinstance(x, Iterable) for x in columns.values()):
        return [dict(columns)]
    lists = [list(x.values() if isinstance(x, Mapping) else x) for x in columns.values()]
    if len({*map(len, lists)}) > 1:
        sizes = ", ".join(f"{name} {len(x):,}" for name, x in zip(columns, lists, strict=True))
        raise InputError(f"The columns differ in length: {sizes}. Give each a value for each pair.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _named(item: Any, number: int, tuples: Sequence[str]) -> tuple[Sequence[str], list[Any]]:
    if isinstance(item, Mapping):
        header, values = [str(name) for name in item], list(item.values())
    elif isinstance(item, tuple | list | np.ndarray) and len(item) == len(tuples):
        header, values = list(tuples), list(item)
    else:
        raise InputError(
            f"Pair {number} is {repr(item)[:40]}. Pass a list of ({', '.join(tuples)}), or a table."
        )
    return header, [x.item() if isinstance(x, np.generic) else x for x in values]
