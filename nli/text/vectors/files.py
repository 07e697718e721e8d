"""Word vectors in the cache: a matrix, an index from word to row, and checksums of both.

The matrix is too large to hash at every start, so each row has a checksum of its own, which is
checked when the row is read. The other files are small, and are checked when they are opened.
"""

import os
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from nli.core.cache import ChecksumError
from nli.core.files import fingerprint, read_json, write_json

MATRIX, INDEX, SHAPE, ROW_CHECKSUMS = "matrix.f32", "index.sqlite", "shape.json", "rows.crc32"
CHECKSUM = "checksum.json"  # of all files but the matrix

# Vectors are read from their source a block at a time. A block is some rows of the matrix, and
# pairs of a word in UTF-8 and its row within the block. Several words may share a row.
Block = tuple[np.ndarray, Iterable[tuple[bytes, int]]]


def write_vectors(folder: Path, blocks: Iterable[Block]) -> None:
    """Write `blocks` into `folder` one by one. A repeated word keeps its first vector."""
    try:
        shape = _write_blocks(folder, blocks)
    except sqlite3.OperationalError as error:  # This is how SQLite reports a full disk.
        raise OSError(str(error)) from error
    write_json(folder / SHAPE, shape)
    write_json(folder / CHECKSUM, _checksum(folder))


def _write_blocks(folder: Path, blocks: Iterable[Block]) -> tuple[int, int]:
    """Write the matrix, its rows' checksums and the index, and return the matrix's shape."""
    rows = width = 0
    with (
        (folder / MATRIX).open("wb") as matrix,
        (folder / ROW_CHECKSUMS).open("wb") as checksums,
        closing(sqlite3.connect(folder / INDEX)) as index,
    ):
        index.execute("PRAGMA journal_mode = OFF")
        index.execute("PRAGMA cache_size = -200000")
        index.execute("CREATE TABLE words (word BLOB PRIMARY KEY, row INTEGER) WITHOUT ROWID")
        for block, words in blocks:
            numbers = np.ascontiguousarray(block, "<f4")
            matrix.write(numbers.data)
            checksums.write(np.array([zlib.crc32(row) for row in numbers], "<u4").data)
            entries = [(word, rows + row) for word, row in words]
            index.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", entries)
            rows, width = rows + len(block), block.shape[1]
        index.commit()
    return rows, width


def _checksum(folder: Path) -> str:
    return fingerprint(folder / INDEX, folder / SHAPE, folder / ROW_CHECKSUMS)


class VectorFiles:
    """The open files in a `folder` of vectors, which threads and forked workers can share.

    Raises:
        ChecksumError: A file is damaged. `read` raises this too, for a damaged row.
    """

    def __init__(self, folder: Path) -> None:
        if read_json(folder / CHECKSUM) != _checksum(folder):
            raise ChecksumError(f"A file in {folder} has changed.")
        self.folder = folder.absolute()
        self.row_checksums = np.fromfile(folder / ROW_CHECKSUMS, "<u4")
        rows, self.width = read_json(folder / SHAPE)
        self.row_bytes = 4 * self.width
        self.index = _load_index(self.folder / INDEX)
        weakref.finalize(self, self.index.close)
        self.matrix = (folder / MATRIX).open("rb")
        weakref.finalize(self, self.matrix.close)
        if os.fstat(self.matrix.fileno()).st_size != rows * self.row_bytes:
            raise ChecksumError(f"{folder / MATRIX} has the wrong size.")

    def read(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors of `words` as written, or zeros, and whether each word was found."""
        vectors, known = np.zeros((len(words), self.width), "<f4"), np.zeros(len(words), bool)
        query = "SELECT row FROM words WHERE word = ?"
        for k, word in enumerate(words):
            for (row,) in self.index.execute(query, [word.encode()]):
                vectors[k], known[k] = self._row(row), True
        return vectors, known

    def _row(self, row: int) -> np.ndarray:
        """Read one row. A memory map would keep every page that it has touched in memory."""
        content = os.pread(self.matrix.fileno(), self.row_bytes, row * self.row_bytes)
        if zlib.crc32(content) != self.row_checksums[row]:
            raise ChecksumError(f"Row {row} of {self.folder / MATRIX} has changed.")
        return np.frombuffer(content, "<f4")


def _load_index(path: Path) -> sqlite3.Connection:
    """Copy the index into memory, where later damage to its file cannot hide a word."""
    index = sqlite3.connect(":memory:", check_same_thread=False)
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as stored:
            stored.backup(index)
    except sqlite3.DatabaseError as error:
        raise ChecksumError(f"{path} cannot be read.") from error
    return index
