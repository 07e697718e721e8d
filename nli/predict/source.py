"""The pairs that a command was given: in a file, on standard input, or as two options."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nli.corpus.columns import SIDES, Columns
from nli.corpus.labelling import Labelling
from nli.corpus.pairs import gold_label, passages
from nli.errors import InputError
from nli.formats.read import read_records, suffix_of
from nli.formats.rows import UNDECODED, Record, is_blank
from nli.predict.predictor import Pair


@dataclass
class Survey:
    pairs: int = 0
    labelled: int = 0
    kinds: dict[str, set[type]] = field(default_factory=dict)  # of each column's values


@dataclass(frozen=True)
class Source:
    """It can be read again, so that a bad row is refused before any output or long work."""

    content: Path | tuple[str, str]
    columns: Columns

    def records(self) -> Iterable[Record]:
        if isinstance(self.content, Path):
            return read_records(self.content, self.columns)
        return [Record(1, SIDES, self.content, {"premise": 0, "hypothesis": 1})]

    def pairs(self, labelling: Labelling | None = None) -> Iterator[Pair]:
        """Labels are read only with a `labelling`."""
        for record in self.records():
            fields, is_file = record.fields, isinstance(self.content, Path)
            place = f"{self.content}, row {record.row}" if is_file else "The pair"
            label = gold_label(fields, place, labelling) if labelling else None
            yield Pair(fields.get("premise"), fields.get("hypothesis"), place, record, label)

    def labelled(self, labelling: Labelling) -> Iterator[Pair]:
        return (pair for pair in self.pairs(labelling) if pair.gold_label)

    def survey(self, labelling: Labelling | None = None) -> Survey:
        """Check every row."""
        survey = Survey()
        for pair in self.pairs(labelling):
            survey.pairs += 1
            survey.labelled += bool(pair.gold_label)
            passages(pair._asdict(), pair.place)
            for name, value in named_values(pair).items():
                if UNDECODED.search(f"{name}{value}"):
                    raise InputError(f"{pair.place}: {name!r} holds half a character. Mend it.")
                too_large = type(value) is int and not -(2**63) <= value < 2**63
                survey.kinds.setdefault(name, set()).add(str if too_large else type(value))
        if labelling:
            labelling.check_numbers()
        if not survey.pairs:
            raise InputError(f"{self.content} holds no pairs. Add some.")
        return survey

    def declared_types(self) -> dict[str, pa.DataType]:
        if not (isinstance(self.content, Path) and suffix_of(self.content) == ".parquet"):
            return {}
        return {column.name.strip(): column.type for column in pq.read_schema(self.content)}


def named_values(pair: Pair) -> dict[str, Any]:
    """Its row by column name. A repeated name gets a number; an unnamed blank is left out."""
    record = pair.record
    assert record is not None
    row: dict[str, Any] = {}
    for k, name in enumerate(map(str.strip, record.header)):
        value = record.values[k] if k < len(record.values) else ""
        if name or not is_blank([value]):
            name = name or f"column_{k + 1}"
            while name in row:
                name += f"_{k + 1}"
            row[name] = value
    return row


@contextmanager
def open_source(
    file: Path | None, premise: str | None, hypothesis: str | None, columns: Columns
) -> Iterator[Source]:
    """A pipe can be read only once, so it is kept in a temporary file."""
    if premise is not None and hypothesis is not None and file is None:
        yield Source((premise, hypothesis), columns)
    elif premise is not None or hypothesis is not None or (file is None and sys.stdin.isatty()):
        raise InputError("Give either a file of pairs, or both --premise and --hypothesis.")
    elif file and file.is_file():
        yield Source(file, columns)
    elif file and str(file) != "-" and not file.is_fifo():
        raise InputError(f"There is no file {file}. For one pair, use --premise and --hypothesis.")
    else:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "Standard input")
            with copy.open("wb") as target:
                pipe = file.open("rb") if file and str(file) != "-" else sys.stdin.buffer
                shutil.copyfileobj(pipe, target)
            try:
                yield Source(copy, columns)
            except InputError as error:
                raise InputError(str(error).replace(str(copy), copy.name)) from None
