"""JSON Lines, and JSON in the shapes that pandas and `json.dump` give a table."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from nli.errors import InputError
from nli.formats.rows import File, Layout, Row, is_blank, read_lines

FILLED = re.compile(r"\S")


def read_json_lines(file: File, layout: Layout) -> Iterator[Row]:
    lines = enumerate(read_lines(file, layout.encoding), 1)
    return _rows(((number, _parse(line)) for number, line in lines if line.strip()), file)


def read_json(file: File, layout: Layout) -> Iterator[Row]:
    """Unless it turns out to be JSON Lines, the file is read whole."""
    lines = filter(str.strip, read_lines(file, layout.encoding))
    first = next(lines, "")
    if next(lines, None) and isinstance(_parse(first), dict):
        return read_json_lines(file, layout)
    values = list(_values(file, "".join(read_lines(file, layout.encoding))))
    return _rows(
        enumerate(_objects(values[0], file, layout) if len(values) == 1 else values, 1), file
    )


def _parse(line: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line)


def _values(file: File, text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while start := FILLED.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise InputError(f"{file} is not valid JSON ({cause}). Mend it.") from None
        yield value


def _objects(value: Any, file: File, layout: Layout) -> Iterable[Any]:
    """One for each row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    try:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            header = list(map(str, value["columns"]))
            return [dict(zip(header, row, strict=True)) for row in value["data"]]
        if layout.is_header(list(value)):
            if all(isinstance(part, list) for part in parts):
                return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
            if all(isinstance(part, dict) for part in parts):
                index = dict.fromkeys(key for part in parts for key in part)
                return [{name: value[name].get(key) for name in value} for key in index]
            return [value]
    except (TypeError, ValueError):
        raise InputError(f"{file} has columns of different lengths. Mend it.") from None

    lists = dict(_lists(value))
    tables = [name for name, rows in lists.items() if layout.is_header(list(rows[0]))] or [*lists]
    if len(tables) > 1:
        raise InputError(
            f"{file} has rows under both {tables[0]!r} and {tables[1]!r}. Keep one in a file."
        )
    if tables:
        return lists[tables[0]]
    return parts if all(isinstance(part, dict) for part in parts) else [value]


def _lists(value: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The outermost lists of objects."""
    for key, part in value.items():
        if isinstance(part, dict) and path.count(".") < 8:
            yield from _lists(part, f"{path}{key}.")
        elif isinstance(part, list) and part and isinstance(part[0], dict):
            yield path + key, part


def _rows(objects: Iterable[tuple[int, Any]], file: File) -> Iterator[Row]:
    for number, found in objects:
        if not isinstance(found, dict):
            raise InputError(f"{file}, row {number}: not a JSON object. Write one for each row.")
        if not is_blank(values := list(found.values())):
            yield Row(number, list(found), values)
