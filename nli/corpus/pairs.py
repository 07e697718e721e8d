"""The pairs table: one row for each pair of a split."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nli.core.progress import progress_bar
from nli.corpus.cleaning import clean_pair, clean_text
from nli.corpus.columns import Columns
from nli.corpus.labelling import Labelling
from nli.corpus.labels import LABELS, can_score
from nli.corpus.records import USUAL, Record, read_records, with_id
from nli.errors import InputError
from nli.formats.rows import UNDECODED, File, Row

SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "row": pa.int64(),
        "pair_id": pa.string(),
        "genre": pa.string(),
        "tags": pa.string(),  # MultiNLI's own, with spaces between; null if nobody looked
        "premise": pa.string(),
        "hypothesis": pa.string(),
        "label": pa.string(),  # null throughout a split that has no labels
        "premise_id": pa.int64(),
        "hypothesis_id": pa.int64(),
    }
)


IDS = ["premise_id", "hypothesis_id"]


@dataclass(frozen=True)
class Split:
    pairs: pa.Table
    unlabelled: int  # rows that were dropped for lack of a label

    def with_column(self, name: str, values: pa.Array) -> "Split":
        place = self.pairs.column_names.index(name)
        return Split(self.pairs.set_column(place, name, values), self.unlabelled)

    def labelled(self, meanings: Mapping[str, str]) -> "Split":
        """Without the rows that have no label, unless none has one."""
        written, meant = (pa.array(x, pa.string()) for x in (meanings, meanings.values()))
        pairs = self.with_column(
            "label", meant.take(pc.index_in(self.pairs["label"], written))
        ).pairs
        kept = pairs.filter(pairs["label"].is_valid()) if has_labels(pairs) else pairs
        return Split(kept, len(pairs) - len(kept))


def has_labels(pairs: pa.Table) -> bool:
    return pairs["label"].null_count < len(pairs)


def labels_in(pairs: pa.Table) -> set[str]:
    return set(pairs["label"].unique().drop_null().to_pylist())


def first_place(pairs: pa.Table, *labels: str) -> str | None:
    """The file and row of the first pair that has one of these labels."""
    places = pairs.select(["file", "row", "pair_id"])
    found = places.filter(pc.is_in(pairs["label"], pa.array(labels))).slice(0, 1).to_pylist()
    return next((with_id(f"{x['file']}, row {x['row']}", x["pair_id"]) for x in found), None)


def check_labels(pairs: pa.Table, labels: Sequence[str], whose: str = "train has") -> None:
    """Refuse pairs on which a model with these outputs cannot be scored."""
    for label in sorted(labels_in(pairs)):
        if not can_score(label, labels):
            raise InputError(
                f"{first_place(pairs, label)}: the label is {label!r}, and {whose} only "
                f"{', '.join(labels)}. Mend the label, or leave these pairs out."
            )


def text_id(text: str) -> int:
    """The same 64 bits for a text in every corpus, so that its parse can be reused."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def records_of(rows: Iterable[dict[str, Any]], name: str) -> Iterator[Record]:
    """For pairs that come from no file."""
    return (Record(f"{name}, row {k}", Row(k, (), ()), fields) for k, fields in enumerate(rows, 1))


def reading(file: File, columns: Columns = USUAL) -> Iterable[Record]:
    return progress_bar(f"Reading {file.name}", iterable=read_records(file, columns), unit=" rows")


def read_split(file: File) -> Split:
    return build_split(reading(file), file.name)


def build_split(records: Iterable[Record], name: str) -> Split:
    """Pairs with NLI's labels. Rows without one are dropped and counted."""
    labelling = Labelling()
    split = collect(records, name, labelling).labelled(labelling.settle(LABELS))
    if not has_labels(split.pairs):
        raise InputError(f"{name} holds no labelled pairs. Add some, or remove the file.")
    return split


def collect(records: Iterable[Record], name: str, labelling: Labelling) -> Split:
    """Checked and cleaned pairs, with their labels as written."""

    def pair(record: Record) -> dict[str, Any]:
        place, row, fields = record
        label = labelling.read(fields, place)
        about = {k: _about(fields.get(k)) for k in ("pair_id", "genre")}
        about |= {"file": name, "label": label}
        try:
            return {"row": row.number} | about | passages(fields, place)
        except InputError as error:
            if label:
                raise
            faults.append(error)  # of no account if the row is dropped
            return {}

    faults: list[InputError] = []
    pairs = map(pair, records)
    chunks = iter(lambda: list(islice(pairs, 20_000)), [])
    batches = [pa.RecordBatch.from_pylist(chunk, SCHEMA) for chunk in chunks]
    table = pa.Table.from_batches(batches, SCHEMA)
    if faults and not has_labels(table):
        raise faults[0]
    return Split(table, 0)


def passages(fields: dict[str, Any], place: str) -> dict[str, Any]:
    """The premise and hypothesis, cleaned and within the limits, and their ids."""
    premise, hypothesis = clean_pair(fields, place)
    return {
        "premise": premise,
        "premise_id": text_id(premise),
        "hypothesis": hypothesis,
        "hypothesis_id": text_id(hypothesis),
    }


def _about(value: Any) -> str | None:
    missing = value is None or value != value  # NaN is how pandas writes none
    return None if missing else clean_text(UNDECODED.sub("?", str(value))) or None
