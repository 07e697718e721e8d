"""Word vectors as a matrix on disk and an index from word to row."""

import os
import sqlite3
import weakref
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from nli.core.download import cache_root, cached_folder
from nli.core.files import read_json, write_json

UNKNOWN_VECTORS = 100
UNKNOWN_SPREAD = 0.35  # about that of GloVe's own numbers

# Rows of the matrix, and the words that name them, each with its row within the block.
Block = tuple[np.ndarray, Iterable[tuple[bytes, int]]]


def write_vectors(folder: Path, blocks: Iterable[Block]) -> None:
    """Store blocks as they come. Of a repeated word, the first vector is kept."""
    rows = width = 0
    with (
        (folder / "matrix.f32").open("wb") as matrix,
        closing(sqlite3.connect(folder / "index.sqlite")) as index,
    ):
        index.execute("PRAGMA journal_mode = OFF")
        index.execute("PRAGMA cache_size = -200000")
        index.execute("CREATE TABLE words (word BLOB PRIMARY KEY, row INTEGER) WITHOUT ROWID")
        for block, words in blocks:
            matrix.write(np.ascontiguousarray(block, "<f4").data)
            entries = [(word, rows + row) for word, row in words]
            index.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", entries)
            rows, width = rows + len(block), block.shape[1]
        index.commit()
    write_json(folder / "shape.json", [rows, width])


class Vectors:
    def __init__(self, folder: Path) -> None:
        self.folder, self.width = folder.absolute(), read_json(folder / "shape.json")[1]
        # Both are only ever read, and at a given offset, so threads and forks can share them.
        address = f"{(self.folder / 'index.sqlite').as_uri()}?immutable=1"
        self.index = sqlite3.connect(address, uri=True, check_same_thread=False)
        self.matrix = (folder / "matrix.f32").open("rb")
        for each in self.index, self.matrix:
            weakref.finalize(self, each.close)
        # NumPy promises that RandomState's stream never changes, and stored models rely on it.
        noise = np.random.RandomState(0).normal(0, UNKNOWN_SPREAD, (UNKNOWN_VECTORS, self.width))
        self.unknown = noise.astype(np.float32)

    def as_written(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector or else zeros, and whether the source has it.

        Rows are read and not mapped, since a map keeps every page that it has touched.
        """
        vectors, known = np.zeros((len(words), self.width), "<f4"), np.zeros(len(words), bool)
        for k, word in enumerate(words):
            for (row,) in self.index.execute(
                "SELECT row FROM words WHERE word = ?", [word.encode()]
            ):
                found = os.pread(self.matrix.fileno(), vectors.strides[0], row * vectors.strides[0])
                vectors[k], known[k] = np.frombuffer(found, "<f4"), True
        return vectors, known

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector, and whether the source has it: in lower case, else as written."""
        vectors, known = self.as_written([word.lower() for word in words])
        if missing := np.flatnonzero(~known).tolist():
            vectors[missing], known[missing] = self.as_written([words[k] for k in missing])
        for k in np.flatnonzero(~known).tolist():
            vectors[k] = self.unknown[zlib.crc32(words[k].lower().encode()) % UNKNOWN_VECTORS]
        return vectors, known


def converted_vectors(checksum: str) -> Vectors | None:
    """The source with this checksum, if the cache has it."""
    folder = cache_root() / _cache_name(checksum)
    return Vectors(folder) if folder.exists() else None


def convert_vectors(checksum: str, read: Callable[[], Iterable[Block]]) -> Vectors:
    """Each source is converted once, into the cache."""
    return Vectors(cached_folder(_cache_name(checksum), lambda to: write_vectors(to, read())))


def _cache_name(checksum: str) -> str:
    return f"vectors-1/{checksum[:20]}"
