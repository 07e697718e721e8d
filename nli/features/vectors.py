"""Word vectors as a memory-mapped matrix and an index from word to row."""

import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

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
        rows, width = read_json(folder / "shape.json")
        self.matrix = np.memmap(folder / "matrix.f32", "<f4", "r", shape=(rows, width))
        self.index = f"{(folder / 'index.sqlite').absolute().as_uri()}?immutable=1"
        # NumPy promises that RandomState's stream never changes, and stored models rely on it.
        noise = np.random.RandomState(0).normal(0, UNKNOWN_SPREAD, (UNKNOWN_VECTORS, width))
        self.unknown = noise.astype(np.float32)

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector, and whether the source has it: in lower case, else as written."""
        vectors = np.empty((len(words), self.matrix.shape[1]), np.float32)
        known = np.zeros(len(words), bool)
        query = "SELECT row FROM words WHERE word = ?"
        with closing(sqlite3.connect(self.index, uri=True)) as index:
            for i, word in enumerate(words):
                lower = word.lower().encode()
                found = index.execute(query, [lower]).fetchone()
                found = found or index.execute(query, [word.encode()]).fetchone()
                if found:
                    vectors[i], known[i] = self.matrix[found[0]], True
                else:
                    vectors[i] = self.unknown[zlib.crc32(lower) % UNKNOWN_VECTORS]
        return vectors, known
