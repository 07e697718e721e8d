"""Dependency parses on disk: a cache of them, and the table that later stages read.

The cache, `ParseStore`, is a folder of Parquet files called shards, with one row for each text.
With it no text is parsed twice, and a killed run loses only the shards in progress.

The triplet table has one row for each word. A triplet is a word, its head, and the dependency
relation between the two.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nli.core.files import fingerprint, replacing
from nli.core.tables import write_parts
from nli.errors import InputError
from nli.text.syntax.tree import CONVERSION, Parse

# The type of each field of `Parse`, for a single word.
WORD_FIELDS = {
    "sentence": pa.int16(),
    "word": pa.string(),
    "head": pa.int16(),
    "relation": pa.string(),
    "pos": pa.string(),
    "features": pa.string(),
}
SHARD_SCHEMA = pa.schema(
    {"text_id": pa.int64(), **{name: pa.list_(kind) for name, kind in WORD_FIELDS.items()}}
)
TRIPLET_SCHEMA = pa.schema({"text_id": pa.int64(), "position": pa.int16(), **WORD_FIELDS})
TEXTS_PER_PART = 50_000  # The triplet table is written in parts, to limit memory use.


class ParseStore:
    """A cache of one parser's parses, by text id. Several processes may add to it at once.

    Each set of parser weights, and each version of the rules that convert trees (`CONVERSION`),
    has a folder of its own.

    Args:
        root: The folder that holds the stores of all parsers.
        parser: The parser's identity, as in `ParserModel.identity`, with its name and checksum.
    """

    def __init__(self, root: Path, parser: dict[str, str]) -> None:
        self.folder = root / f"{parser['name']}-{parser['checksum'][:12]}-{CONVERSION}"

    def _shards(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    def known_ids(self) -> np.ndarray:
        """Return the ids of all stored texts, in no particular order."""
        ids = [pq.read_table(path, columns=["text_id"])[0].to_numpy() for path in self._shards()]
        return np.concatenate([np.empty(0, np.int64), *ids])

    def add(self, ids: Sequence[int], parses: Sequence[Parse]) -> None:
        """Store `parses`, which belong to the texts with these `ids`, as one new shard."""
        with replacing(self.folder / f"{fingerprint(ids)}.parquet") as draft:
            pq.write_table(_shard(ids, parses), draft)

    def select(self, ids: np.ndarray) -> pa.Table:
        """Return the parses of the texts with these `ids`, which must be sorted and distinct.

        Returns:
            A table with `SHARD_SCHEMA`, and with one row for each id in the same order.

        Raises:
            InputError: Some of the texts are not in the store.
        """
        parts = [SHARD_SCHEMA.empty_table()]
        paths = self._shards() if len(ids) else []
        for path in paths:
            shard_ids = pq.read_table(path, columns=["text_id"])[0].to_numpy()
            positions = np.searchsorted(ids, shard_ids).clip(max=len(ids) - 1)
            wanted = ids[positions] == shard_ids
            if wanted.any():
                parts.append(pq.read_table(path, schema=SHARD_SCHEMA).filter(wanted))
        texts = pa.concat_tables(parts)
        del parts
        _, first_rows = np.unique(texts["text_id"].to_numpy(), return_index=True)
        if len(first_rows) < len(ids):
            raise InputError(
                f"{len(ids) - len(first_rows)} parses are missing from {self.folder}. If several "
                "machines parsed, they must share that folder. Run the stage again."
            )
        return texts.take(first_rows)


def write_triplets(path: Path, texts: pa.Table) -> None:
    """Write `texts`, a table that `ParseStore.select` returned, to `path` as a triplet table."""
    starts = range(0, len(texts), TEXTS_PER_PART)
    parts = (_one_row_per_word(texts.slice(start, TEXTS_PER_PART)) for start in starts)
    write_parts(path, TRIPLET_SCHEMA, parts)


def triplet_table(ids: Sequence[int], parses: Sequence[Parse]) -> pa.Table:
    """Return the triplet table of `parses`, which belong to the texts with these `ids`."""
    return _one_row_per_word(_shard(ids, parses))


def parses_in(triplets: pa.Table, ids: pa.ChunkedArray) -> list[Parse]:
    """Return the parses of some texts from a triplet table.

    Args:
        triplets: A triplet table, sorted by text id.
        ids: The ids of the texts, sorted.
    """
    triplets = triplets.filter(pc.is_in(triplets["text_id"], ids.combine_chunks()))
    starts = np.searchsorted(triplets["text_id"].to_numpy(), ids.to_numpy())
    columns = [triplets[field].to_pylist() for field in Parse._fields]
    return [
        Parse(*(column[start:end] for column in columns))
        for start, end in pairwise([*starts, len(triplets)])
    ]


def _shard(ids: Sequence[int], parses: Sequence[Parse]) -> pa.Table:
    """Return a table with one row for each text, in which each field of its parse is a list."""
    columns = dict(zip(Parse._fields, zip(*parses, strict=True), strict=True))
    return pa.table({"text_id": ids, **columns}, SHARD_SCHEMA)


def _one_row_per_word(texts: pa.Table) -> pa.Table:
    """Turn a table with one row for each text into a triplet table, with one for each word."""
    lengths = pc.list_value_length(texts["word"]).to_numpy()
    columns = {
        "text_id": np.repeat(texts["text_id"].to_numpy(), lengths),
        "position": np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths),
        **{field: pc.list_flatten(texts[field]) for field in WORD_FIELDS},
    }
    return pa.table(columns, TRIPLET_SCHEMA)
