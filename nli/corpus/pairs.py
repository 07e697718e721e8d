"""Collects records into a pyarrow table of cleaned pairs, the form in which a split is stored.

`SCHEMA` lists the table's columns. Every argument called `pairs` in this package is such a table.
"""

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
from nli.corpus.labelling import LabelReader
from nli.corpus.labels import LABELS, can_score
from nli.corpus.records import DEFAULT_COLUMNS, Record, read_records, with_id
from nli.errors import InputError
from nli.formats.rows import UNPAIRED_SURROGATE, File, Row

SCHEMA = pa.schema(
    {
        "file": pa.string(),  # The file that the pair came from.
        "row": pa.int64(),  # The pair's row number in that file.
        "pair_id": pa.string(),  # The file's own identifier for the pair, if it has one.
        "genre": pa.string(),
        # The linguistic phenomena that MultiNLI's authors marked in the pair, separated by spaces.
        # Null if the pair was not annotated.
        "tags": pa.string(),
        "premise": pa.string(),
        "hypothesis": pa.string(),
        "label": pa.string(),  # Null in every row of a split that has no labels.
        "premise_id": pa.int64(),  # The `text_id` of the premise.
        "hypothesis_id": pa.int64(),  # The `text_id` of the hypothesis.
    }
)
TEXT_ID_COLUMNS = ["premise_id", "hypothesis_id"]  # The columns that hold text ids.
ROWS_PER_BATCH = 20_000  # How many rows are held as Python objects while a table is built.


@dataclass(frozen=True)
class Split:
    """One split of a corpus, such as train or dev.

    Attributes:
        pairs: The pairs, with the columns of `SCHEMA`.
        unlabelled: The number of rows that were dropped because they had no gold label.
    """

    pairs: pa.Table
    unlabelled: int

    def with_column(self, name: str, values: pa.Array) -> "Split":
        """Return a copy of the split in which the column `name` holds `values`."""
        position = self.pairs.column_names.index(name)
        return Split(self.pairs.set_column(position, name, values), self.unlabelled)

    def labelled(self, meanings: Mapping[str, str]) -> "Split":
        """Return a copy with each label replaced by its meaning, and without unlabelled rows.

        If no row has a label, all rows are kept, because such a split can still be predicted.

        Args:
            meanings: The class for each label as it is written, from `LabelReader`.
        """
        written = pa.array(meanings.keys(), pa.string())
        classes = pa.array(meanings.values(), pa.string())
        labels = classes.take(pc.index_in(self.pairs["label"], written))
        pairs = self.with_column("label", labels).pairs
        kept = pairs.filter(pairs["label"].is_valid()) if has_labels(pairs) else pairs
        return Split(kept, len(pairs) - len(kept))


def has_labels(pairs: pa.Table) -> bool:
    """Return whether at least one row of `pairs` has a label."""
    return pairs["label"].null_count < len(pairs)


def labels_in(pairs: pa.Table) -> set[str]:
    """Return the distinct labels that occur in `pairs`."""
    return set(pairs["label"].unique().drop_null().to_pylist())


def first_place(pairs: pa.Table, *labels: str) -> str | None:
    """Return the file and row of the first of `pairs` that has one of `labels`, or None."""
    has_label = pc.is_in(pairs["label"], pa.array(labels))
    matches = pairs.select(["file", "row", "pair_id"]).filter(has_label)
    if not len(matches):
        return None
    [first] = matches.slice(0, 1).to_pylist()
    return with_id(f"{first['file']}, row {first['row']}", first["pair_id"])


def check_labels(pairs: pa.Table, labels: Sequence[str], owner_phrase: str = "train has") -> None:
    """Raise `InputError` if a pair has a gold label on which a model cannot be scored.

    Args:
        pairs: The pairs to check.
        labels: The model's classes.
        owner_phrase: A subject and a verb that say, in the error message, where those classes come
            from, such as `the teacher has`.
    """
    for label in sorted(labels_in(pairs)):
        if not can_score(label, labels):
            raise InputError(
                f"{first_place(pairs, label)}: the label is {label!r}, and {owner_phrase} only "
                f"{', '.join(labels)}. Correct the label, or leave these pairs out."
            )


def text_id(text: str) -> int:
    """Return a 64-bit hash of `text`. It is the same in every corpus, so parses can be reused."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def clean_pair_with_ids(fields: dict[str, Any], place: str) -> dict[str, Any]:
    """Return a pair's cleaned and checked texts and their ids, under the names in `SCHEMA`.

    Args:
        fields: The pair's values under the keys `premise` and `hypothesis`.
        place: Where the pair comes from, for error messages.
    """
    premise, hypothesis = clean_pair(fields, place)
    return {
        "premise": premise,
        "premise_id": text_id(premise),
        "hypothesis": hypothesis,
        "hypothesis_id": text_id(hypothesis),
    }


def records_of(rows: Iterable[dict[str, Any]], name: str) -> Iterator[Record]:
    """Wrap pairs that a program generated as records.

    Args:
        rows: The fields of each pair, such as `premise`, `hypothesis` and `label`.
        name: What error messages call the pairs, in place of a file name.
    """
    for number, fields in enumerate(rows, 1):
        yield Record(f"{name}, row {number}", Row(number, (), ()), fields)


def read_with_progress(file: File, columns: Columns = DEFAULT_COLUMNS) -> Iterable[Record]:
    """Read the records of `file` with `columns`, as `read_records` does, with a progress bar."""
    return progress_bar(f"Reading {file.name}", iterable=read_records(file, columns), unit=" rows")


def read_split(file: File) -> Split:
    """Read `file`, which must have NLI labels and the usual column names, as a split."""
    return build_split(read_with_progress(file), file.name)


def build_split(records: Iterable[Record], name: str) -> Split:
    """Build a split from records with NLI labels. Rows without a label are dropped and counted.

    Args:
        records: The rows of the split.
        name: The name of their file, for the column `file` and for error messages.
    """
    labelling = LabelReader()
    split = collect(records, name, labelling).labelled(labelling.resolve_meanings(LABELS))
    if not has_labels(split.pairs):
        raise InputError(f"{name} holds no labelled pairs. Add some, or remove the file.")
    return split


def collect(records: Iterable[Record], name: str, labelling: LabelReader) -> Split:
    """Clean and check records, and gather them in a split whose labels are not yet interpreted.

    Call `Split.labelled` on the result once `labelling` has seen all files of the corpus.

    Args:
        records: The rows of the split.
        name: The name of their file, for the column `file`.
        labelling: Reads each row's label.
    """
    # Bad text in an unlabelled row does not matter if that row is dropped later. It is an error
    # only if no row has a label, because then all rows are kept.
    errors_in_unlabelled_rows: list[InputError] = []

    def to_table_row(record: Record) -> dict[str, Any]:
        place, row, fields = record
        label = labelling.read(fields, place)
        try:
            texts = clean_pair_with_ids(fields, place)
        except InputError as error:
            if label:
                raise
            errors_in_unlabelled_rows.append(error)
            return {}
        return {
            "file": name,
            "row": row.number,
            "pair_id": _optional_text(fields.get("pair_id")),
            "genre": _optional_text(fields.get("genre")),
            "label": label,
            **texts,
        }

    table_rows, batches = map(to_table_row, records), []
    while batch := list(islice(table_rows, ROWS_PER_BATCH)):
        batches.append(pa.RecordBatch.from_pylist(batch, SCHEMA))
    table = pa.Table.from_batches(batches, SCHEMA)
    if errors_in_unlabelled_rows and not has_labels(table):
        raise errors_in_unlabelled_rows[0]
    return Split(table, 0)


def _optional_text(value: Any) -> str | None:
    """Return an id or a genre as clean text, or None if it is missing or blank."""
    if value is None or value != value:  # pandas writes NaN for a missing value, and NaN != NaN.
        return None
    return clean_text(UNPAIRED_SURROGATE.sub("?", str(value))) or None
