"""Reads JSON Lines, and JSON in the shapes that pandas and `json.dump` give a table."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from nli.errors import InputError
from nli.formats.rows import File, Layout, Row, is_blank, read_lines

NON_WHITESPACE = re.compile(r"\S")
MAX_SEARCH_DEPTH = 8  # How many levels of nested objects are searched for the list of rows.


def read_json_lines(file: File, layout: Layout) -> Iterator[Row]:
    """Yield a row for each line of `file` that is not blank. `layout` gives the text encoding."""
    lines = enumerate(read_lines(file, layout.encoding), 1)
    return _to_rows(((number, _parse_line(line)) for number, line in lines if line.strip()), file)


def read_json(file: File, layout: Layout) -> Iterator[Row]:
    """Yield the rows of a JSON file.

    A file that turns out to be JSON Lines is streamed. Any other file is loaded into memory whole.

    Args:
        file: The file to read.
        layout: Gives the text encoding and recognises column names.

    Raises:
        InputError: If the file is not valid JSON, or does not hold exactly one table.
    """
    lines = filter(str.strip, read_lines(file, layout.encoding))
    first_line, second_line = next(lines, ""), next(lines, "")
    if second_line and isinstance(_parse_line(first_line), dict):
        return read_json_lines(file, layout)
    values = list(_top_level_values(file, "".join(read_lines(file, layout.encoding))))
    row_objects = _row_objects(values[0], file, layout) if len(values) == 1 else values
    return _to_rows(enumerate(row_objects, 1), file)


def _parse_line(line: str) -> Any:
    """Return the JSON value on a line, or None if the line is not valid JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _top_level_values(file: File, text: str) -> Iterator[Any]:
    """Yield the JSON values in `text`. Some programs write several, one after another."""
    decoder, end = json.JSONDecoder(), 0
    while next_character := NON_WHITESPACE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, next_character.start())
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise InputError(
                f"{file} is not valid JSON ({cause}). Correct the file, or export it again."
            ) from None
        yield value


def _row_objects(document: Any, file: File, layout: Layout) -> Iterable[Any]:
    """Return one object for each row of the table that a parsed JSON document holds."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    try:
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            # {"columns": [name, ...], "data": [[value, ...], ...]}, pandas's orient="split"
            header = list(map(str, document["columns"]))
            return [dict(zip(header, row, strict=True)) for row in document["data"]]
        if layout.is_header(list(document)):
            return _rows_from_columns(document)
    except (TypeError, ValueError):
        raise InputError(
            f"{file} has columns of different lengths. Give every column one value for each row."
        ) from None

    # {"data": [row, ...]}, with the list under any key and at any depth
    lists = dict(_find_lists_of_objects(document))
    table_paths = [path for path, rows in lists.items() if layout.is_header(list(rows[0]))]
    table_paths = table_paths or list(lists)
    if len(table_paths) > 1:
        raise InputError(
            f"{file} has rows under both {table_paths[0]!r} and {table_paths[1]!r}, and only one "
            "table can be read. Save each as a file of its own."
        )
    if table_paths:
        return lists[table_paths[0]]
    if all(isinstance(value, dict) for value in document.values()):
        return list(document.values())  # {index: row, ...}, pandas's orient="index"
    return [document]


def _rows_from_columns(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows of an object whose keys are column names."""
    if all(isinstance(column, list) for column in columns.values()):
        # {name: [value, ...], ...}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if all(isinstance(column, dict) for column in columns.values()):
        # {name: {index: value, ...}, ...}, pandas's orient="columns"
        index = dict.fromkeys(key for column in columns.values() for key in column)
        return [{name: column.get(key) for name, column in columns.items()} for key in index]
    return [columns]  # {name: value, ...}, a single row


def _find_lists_of_objects(
    parent: dict[str, Any], path: str = ""
) -> Iterator[tuple[str, list[Any]]]:
    """Yield the outermost lists of objects in `parent`, each with a path such as `data.train`."""
    for key, child in parent.items():
        if isinstance(child, dict) and path.count(".") < MAX_SEARCH_DEPTH:
            yield from _find_lists_of_objects(child, f"{path}{key}.")
        elif isinstance(child, list) and child and isinstance(child[0], dict):
            yield path + key, child


def _to_rows(numbered_objects: Iterable[tuple[int, Any]], file: File) -> Iterator[Row]:
    for number, row_object in numbered_objects:
        if not isinstance(row_object, dict):
            raise InputError(
                f"{file}, row {number}: not a JSON object. Write each row as valid JSON in the "
                'form {"column": "value", ...}.'
            )
        if not is_blank(values := list(row_object.values())):
            yield Row(number, list(row_object), values)
