"""The pairs that were given: in a file or a table, on standard input, or as two options."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from nli.core.progress import say
from nli.corpus.columns import LABELLED, SIDES, Columns
from nli.corpus.labelling import Labelling
from nli.corpus.labels import combined, plain
from nli.corpus.pairs import passages
from nli.corpus.records import Record, read_records
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.formats.memory import Table
from nli.formats.read import suffix_of
from nli.formats.rows import UNDECODED, Row, is_blank
from nli.formats.write import column_type, kind_of
from nli.inference.languages import LanguageCheck
from nli.store.folder_model import Model

Content = Path | Table | tuple[str, str]
Gold = Literal["unread", "optional", "required"]


class Pair(NamedTuple):
    premise: Any
    hypothesis: Any
    place: str  # for messages
    record: Record | None = None  # the row that it came from
    gold_label: str | None = None
    not_english: bool = False


class Reading(NamedTuple):
    """What the user says of some pairs. The rest is as for the model's own corpus."""

    columns: dict[str, str]
    labels: str | list[str] | None = None
    encoding: str = "utf-8"
    language: str | None = None
    label_map: Mapping[Any, Any] = {}

    def source(self, content: Content, model: Model, gold: Gold = "unread") -> "Source":
        options = {"columns": self.columns, "labels": self.labels, "encoding": self.encoding}
        options["label_map"] = dict(self.label_map)
        given, required = (
            DataSettings.checked(options, "The options"),
            LABELLED if gold == "required" else SIDES,
        )
        columns = Columns(required, given.columns.given, model.columns, self.encoding)
        labelling = None
        if gold != "unread":
            label_map = combined(given.label_map, model.label_map)
            labelling = Labelling(given.labels or model.numbered_labels, label_map)
        source = Source(content, columns, self.language, labelling, model.labels)
        if note := source.languages.judge(model):
            say(note)
        if labelling and labelling.used_order and not self.labels:
            say(f"Numbers are read as in training: --labels {','.join(labelling.order or ())}")
        if gold == "required" and not source.labelled_size:
            raise InputError(f"{content} holds no labelled pairs. Add some.")
        return source


class Source:
    """Every row is checked at once, so that a bad one is refused before any output or long work.

    Labels are read only with a `labelling`, as those of a model with the `known` ones.
    """

    def __init__(
        self,
        content: Content,
        columns: Columns,
        language: str | None = None,
        labelling: Labelling | None = None,
        known: Sequence[str] | None = None,
    ) -> None:
        self.content, self.columns, self.labelling = content, columns, labelling
        self.size = self.labelled_size = 0
        self.kinds: dict[str, set[str]] = {}  # of each column's values
        self.languages = LanguageCheck(language)
        for record in self.records():
            self.languages.add(record, passages(record.fields, record.place))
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
        if not isinstance(self.content, tuple):
            return read_records(self.content, self.columns)
        fields = dict(zip(SIDES, self.content, strict=True))
        return [Record("The pair", Row(0, SIDES, self.content), fields)]

    def pairs(self) -> Iterator[Pair]:
        flagged = self.languages.flagged
        for k, record in enumerate(self.records()):
            place, _, fields = record
            label = self.meanings.get(self.labelling and self.labelling.read(fields, place))
            yield Pair(fields["premise"], fields["hypothesis"], place, record, label, k in flagged)

    def labelled(self) -> Iterator[Pair]:
        return (pair for pair in self.pairs() if pair.gold_label)

    def find(self, names: Iterable[str]) -> list[str]:
        """These columns, as the source spells them."""
        spelt = {plain(name): name for name in self.kinds}
        for name in (names := list(names)):
            if name not in self.kinds and plain(name) not in spelt:
                raise InputError(
                    f"{self.content} has no column {name!r}. "
                    f"Use one of: {', '.join(map(repr, list(self.kinds)[:20]))}."
                )
        return [name if name in self.kinds else spelt[plain(name)] for name in names]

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
