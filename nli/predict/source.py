"""The pairs that a command was given: in a file, on standard input, or as two options."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nli.corpus.columns import SIDES, Columns
from nli.corpus.labelling import Labelling
from nli.corpus.pairs import passages
from nli.corpus.records import Record, check_language, language_code, read_records
from nli.errors import InputError
from nli.formats.read import suffix_of
from nli.formats.rows import UNDECODED, Row, is_blank
from nli.formats.write import column_type, kind_of
from nli.predict.predictor import Pair

Content = Path | tuple[str, str]


class Source:
    """Every row is checked at once, so that a bad one is refused before any output or long work.

    Labels are read only with a `labelling`, as those of a model with the `known` ones.
    """

    def __init__(
        self,
        content: Content,
        columns: Columns,
        language: str = "en",
        labelling: Labelling | None = None,
        known: Sequence[str] | None = None,
    ) -> None:
        self.content, self.columns, self.labelling = content, columns, labelling
        self.size = self.labelled_size = 0
        self.kinds: dict[str, set[str]] = {}  # of each column's values
        for record in self.records():
            check_language(record, language_code(language))
            passages(record.fields, record.place)
            self.size += 1
            self.labelled_size += bool(labelling and labelling.read(record.fields, record.place))
            for name, value in named_values(record).items():
                if UNDECODED.search(f"{name}{value}"):
                    raise InputError(f"{record.place}: {name!r} holds half a character. Mend it.")
                self.kinds.setdefault(name, set()).add(kind_of(value))
        if not self.size:
            raise InputError(f"{content} holds no pairs. Add some.")
        self.meanings: dict[Any, str] = labelling.settle(known) if labelling else {}

    def records(self) -> Iterable[Record]:
        if isinstance(self.content, Path):
            return read_records(self.content, self.columns)
        fields = dict(zip(SIDES, self.content, strict=True))
        return [Record("The pair", Row(0, SIDES, self.content), fields)]

    def pairs(self) -> Iterator[Pair]:
        for record in self.records():
            place, _, fields = record
            label = self.meanings.get(self.labelling and self.labelling.read(fields, place))
            yield Pair(fields["premise"], fields["hypothesis"], place, record, label)

    def labelled(self) -> Iterator[Pair]:
        return (pair for pair in self.pairs() if pair.gold_label)

    def types(self) -> dict[str, pa.DataType]:
        """For each column, one that keeps its values whole."""
        declared = {}
        if isinstance(self.content, Path) and suffix_of(self.content) == ".parquet":
            declared = {column.name.strip(): column.type for column in pq.read_schema(self.content)}
        return {name: declared.get(name, column_type(kinds)) for name, kinds in self.kinds.items()}


def named_values(record: Record) -> dict[str, Any]:
    """Its row by column name. A repeated name gets a number; an unnamed blank is left out.

    Names that a file has for its numbers would be lost in another, so they get a column.
    """
    row: dict[str, Any] = {}
    _, header, values, classes, _ = record.row
    for k, name in enumerate(map(str.strip, header)):
        value = values[k] if k < len(values) else ""
        if name or not is_blank([value]):
            name = name or f"column_{k + 1}"
            while name in row:
                name += f"_{k + 1}"
            row[name] = value
        if name in classes and f"{name}_text" not in header:
            row[f"{name}_text"] = dict[Any, str](enumerate(classes[name])).get(value)
    return row


@contextmanager
def open_content(
    file: Path | None, premise: str | None, hypothesis: str | None
) -> Iterator[Content]:
    """A pipe can be read only once, so it is kept in a temporary file."""
    if premise is not None and hypothesis is not None and file is None:
        yield premise, hypothesis
    elif premise is not None or hypothesis is not None or (file is None and sys.stdin.isatty()):
        raise InputError("Give either a file of pairs, or both --premise and --hypothesis.")
    elif file and file.is_file():
        yield file
    elif file and str(file) != "-" and not file.is_fifo():
        raise InputError(f"There is no file {file}. For one pair, use --premise and --hypothesis.")
    else:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "Standard input")
            with copy.open("wb") as target:
                pipe = file.open("rb") if file and str(file) != "-" else sys.stdin.buffer
                shutil.copyfileobj(pipe, target)
            try:
                yield copy
            except InputError as error:
                raise InputError(str(error).replace(str(copy), copy.name)) from None
