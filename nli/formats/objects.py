"""JSON Lines and JSON files, in which each pair is an object."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ijson

from nli.corpus.columns import Columns, plain
from nli.errors import InputError
from nli.formats.rows import File, Record, is_blank, open_bytes, read_lines


def read_json_lines(file: File, columns: Columns) -> Iterator[Record]:
    def parse(line: str) -> Any:
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            return None

    lines = enumerate(read_lines(file), 1)
    return _records(((n, parse(line)) for n, line in lines if line.strip()), file, columns)


def read_json(file: File, columns: Columns) -> Iterator[Record]:
    """A list of pairs, an object that holds one such list, or pairs one after another."""
    path = _find_pairs(file, columns)
    with _without_mark(file) as stream:
        objects = ijson.items(stream, path, multiple_values=True, use_float=True)
        yield from _records(enumerate(objects, 1), file, columns)


def _find_pairs(file: File, columns: Columns) -> str:
    """The path of the outermost objects that have a premise."""
    names, paths, pairs = set(map(plain, columns.aliases("premise"))), set(), 0
    with _without_mark(file) as stream:
        try:
            for path, event, key in ijson.parse(stream, multiple_values=True, use_float=True):
                if event == "map_key" and plain(key) in names:
                    paths.add(path)
                    pairs += 1
        except ijson.JSONError as error:
            cause = str(error).partition("\n")[0][:80]
            raise InputError(
                f"{file}, near row {max(pairs, 1)}: not valid JSON in UTF-8 ({cause}). Mend it."
            ) from None
    if not paths:
        raise InputError(f"{file} has no object with a premise. {columns.remedy}")
    outermost, *others = sorted(paths, key=len)
    if outermost and (apart := [x for x in others if not x.startswith(f"{outermost}.")]):
        raise InputError(
            f"{file} has pairs under both {outermost!r} and {apart[0]!r}. Keep one in a file."
        )
    return outermost


@contextmanager
def _without_mark(file: File) -> Iterator[Any]:
    with open_bytes(file) as stream:
        if stream.read(3) != codecs.BOM_UTF8:
            stream.seek(0)
        yield stream


def _records(objects: Iterable[tuple[int, Any]], file: File, columns: Columns) -> Iterator[Record]:
    header: list[str] = []
    positions: dict[str, int] = {}
    for number, found in objects:
        if not isinstance(found, dict):
            raise InputError(f"{file}, row {number}: not a JSON object. Write one for each pair.")
        if is_blank(values := list(found.values())):
            continue
        if list(found) != header:
            header = list(found)
            positions = columns.checked(header, f"{file}, row {number}")
        yield Record(number, header, values, positions)
