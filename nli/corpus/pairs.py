"""The pairs table: one row for each labelled pair of a split."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nli.corpus.columns import SIDES
from nli.corpus.labelling import Labelling
from nli.corpus.limits import check_pair, check_passage
from nli.errors import InputError
from nli.formats.rows import UNDECODED

SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "row": pa.int64(),
        "pair_id": pa.string(),
        "genre": pa.string(),
        "tags": pa.string(),  # MultiNLI's own, with spaces between; null if nobody looked
        "premise": pa.string(),
        "hypothesis": pa.string(),
        "label": pa.string(),
        "premise_id": pa.int64(),
        "hypothesis_id": pa.int64(),
    }
)


@dataclass(frozen=True)
class Split:
    pairs: pa.Table
    unlabelled: int

    def with_column(self, name: str, values: pa.Array) -> "Split":
        place = self.pairs.column_names.index(name)
        return Split(self.pairs.set_column(place, name, values), self.unlabelled)

    def first_row(self, *labels: str) -> int | None:
        """The number of the first row that has one of these labels."""
        rows = self.pairs["row"].filter(pc.is_in(self.pairs["label"], pa.array(labels)))
        return rows[0].as_py() if len(rows) else None

    def shared_with(self, other: "Split") -> int:
        """How many of these pairs occur in `other` too, whatever their labels."""
        ids = ["premise_id", "hypothesis_id"]
        return len(self.pairs.select(ids).join(other.pairs.select(ids), ids, join_type="left semi"))


def text_id(text: str) -> int:
    """The same 64 bits for a text in every corpus, so that its parse can be reused."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def clean_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def build_split(
    rows: Iterable[tuple[int, dict[str, Any]]], file: str, labelling: Labelling | None = None
) -> Split:
    """Check and clean numbered rows. Those without a gold label are dropped and counted."""
    unlabelled, labels = 0, labelling or Labelling()

    def labelled() -> Iterator[dict[str, Any]]:
        nonlocal unlabelled
        for number, fields in rows:
            place = f"{file}, row {number}"
            if label := gold_label(fields, place, labels):
                about = {k: _text(fields, k, place) or None for k in ("pair_id", "genre")}
                about |= {"file": file.rpartition("/")[2], "label": label}
                yield {"row": number, **about, **passages(fields, place)}
            else:
                unlabelled += 1

    pairs = labelled()
    chunks = iter(lambda: list(islice(pairs, 20_000)), [])
    table = pa.Table.from_batches([pa.RecordBatch.from_pylist(c, SCHEMA) for c in chunks], SCHEMA)
    if not len(table):
        raise InputError(f"{file} holds no labelled pairs. Add some, or remove the file.")
    if labelling is None:
        labels.check_numbers()
    return Split(table, unlabelled)


def gold_label(fields: dict[str, Any], place: str, labelling: Labelling) -> str | None:
    if (value := fields.get("label")) != value:  # NaN, which is how pandas writes none
        return None
    return labelling.read(_text(fields, "label", place), place, fields.get("label_names"))


def passages(fields: dict[str, Any], place: str) -> dict[str, Any]:
    """The premise and hypothesis, cleaned and within the limits, and their ids."""
    pair: dict[str, Any] = {}
    for field in SIDES:
        if not (text := _text(fields, field, place)):
            raise InputError(f"{place}: the {field} is empty. Fill it in, or remove the row.")
        check_passage(text, f"{place}: the {field}")
        pair[field], pair[f"{field}_id"] = text, text_id(text)
    check_pair(pair["premise"].count(" ") + 1, pair["hypothesis"].count(" ") + 1, place)
    return pair


def _text(fields: dict[str, Any], field: str, place: str) -> str:
    value = fields.get(field)
    if value is None:
        return ""
    if not isinstance(value, str | int | float) or value != value or UNDECODED.search(str(value)):
        raise InputError(f"{place}: the {field} is {repr(value)[:40]}. Write it as plain text.")
    return clean_text(str(value))
