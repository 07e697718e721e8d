"""Parses kept on disk in shards, so that no text is parsed twice and a kill loses little."""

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

WORD_FIELDS = {
    "sentence": pa.int16(),
    "word": pa.string(),
    "head": pa.int16(),
    "relation": pa.string(),
    "pos": pa.string(),
    "features": pa.string(),
}
# A shard has a row for each text, and the triplet table a row for each word.
SHARD = pa.schema({"text_id": pa.int64(), **{k: pa.list_(v) for k, v in WORD_FIELDS.items()}})
TRIPLETS = pa.schema({"text_id": pa.int64(), "position": pa.int16(), **WORD_FIELDS})
TEXTS_IN_A_PART = 50_000


class ParseStore:
    def __init__(self, root: Path, parser: dict[str, str]) -> None:
        """The shards under `root` that this parser's weights made, under today's conversion."""
        self.folder = root / f"{parser['name']}-{parser['checksum'][:12]}-{CONVERSION}"

    def _shards(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    def known_ids(self) -> np.ndarray:
        ids = [pq.read_table(path, columns=["text_id"])[0].to_numpy() for path in self._shards()]
        return np.concatenate([np.empty(0, np.int64), *ids])

    def add(self, ids: Sequence[int], parses: Sequence[Parse]) -> None:
        with replacing(self.folder / f"{fingerprint(ids)}.parquet") as draft:
            pq.write_table(_shard(ids, parses), draft)

    def select(self, ids: np.ndarray) -> pa.Table:
        """One row for each of the sorted `ids`, in that order whichever shards hold them."""
        parts = [SHARD.empty_table()]
        for path in self._shards() if len(ids) else ():
            found = pq.read_table(path, columns=["text_id"])[0].to_numpy()
            wanted = ids[np.searchsorted(ids, found).clip(max=len(ids) - 1)] == found
            if wanted.any():
                parts.append(pq.read_table(path, schema=SHARD).filter(wanted))
        texts = pa.concat_tables(parts)
        del parts
        _, first = np.unique(texts["text_id"].to_numpy(), return_index=True)
        if len(first) < len(ids):
            raise InputError(
                f"{len(ids) - len(first)} parses are missing from {self.folder}. If several "
                "machines parsed, they must share that folder. Run the stage again."
            )
        return texts.take(first)


def write_triplets(path: Path, texts: pa.Table) -> None:
    """Write parsed texts as the triplet table."""
    starts = range(0, len(texts), TEXTS_IN_A_PART)
    write_parts(path, TRIPLETS, (_flatten(texts.slice(i, TEXTS_IN_A_PART)) for i in starts))


def triplet_table(ids: Sequence[int], parses: Sequence[Parse]) -> pa.Table:
    return _flatten(_shard(ids, parses))


def parses_in(triplets: pa.Table, ids: pa.ChunkedArray) -> list[Parse]:
    """Both are sorted by id."""
    triplets = triplets.filter(pc.is_in(triplets["text_id"], ids.combine_chunks()))
    ends = [*np.searchsorted(triplets["text_id"].to_numpy(), ids.to_numpy()), len(triplets)]
    columns = [triplets[field].to_pylist() for field in Parse._fields]
    return [Parse(*(column[a:b] for column in columns)) for a, b in pairwise(ends)]


def _shard(ids: Sequence[int], parses: Sequence[Parse]) -> pa.Table:
    columns = dict(zip(Parse._fields, zip(*parses, strict=True), strict=True))
    return pa.table({"text_id": ids, **columns}, SHARD)


def _flatten(texts: pa.Table) -> pa.Table:
    lengths = pc.list_value_length(texts["word"]).to_numpy()
    columns = {
        "text_id": np.repeat(texts["text_id"].to_numpy(), lengths),
        "position": np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths),
        **{field: pc.list_flatten(texts[field]) for field in WORD_FIELDS},
    }
    return pa.table(columns, TRIPLETS)
