"""Word vectors in the cache: converted once from their source, and again if they are damaged."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from nli.core.cache import DAMAGE_ERRORS, cache_root, open_cached
from nli.text.vectors.files import CHECKSUM, Block, VectorFiles, write_vectors

UNKNOWN_VECTORS = 100
UNKNOWN_SPREAD = 0.35  # about that of GloVe's own numbers

# Reads the vectors from their source. It is called only when they must be converted.
Reader = Callable[[], Iterable[Block]]


class Vectors:
    """The vectors in a folder that `write_vectors` has filled."""

    def __init__(self, folder: Path) -> None:
        self._use(VectorFiles(folder))

    def _use(self, files: VectorFiles) -> None:
        self.files, self.folder, self.width = files, files.folder, files.width
        # NumPy promises that RandomState's stream never changes, and stored models rely on it.
        noise = np.random.RandomState(0).normal(0, UNKNOWN_SPREAD, (UNKNOWN_VECTORS, self.width))
        self.unknown = noise.astype(np.float32)

    def as_written(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector or else zeros, and whether the source has it."""
        return self.files.read(words)

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector, and whether the source has it: in lower case, else as written."""
        vectors, known = self.as_written([word.lower() for word in words])
        if missing := np.flatnonzero(~known).tolist():
            vectors[missing], known[missing] = self.as_written([words[k] for k in missing])
        for k in np.flatnonzero(~known).tolist():
            vectors[k] = self.unknown[zlib.crc32(words[k].lower().encode()) % UNKNOWN_VECTORS]
        return vectors, known


class CachedVectors(Vectors):
    """The vectors of the source with this checksum, converted again if they prove damaged.

    A conversion by release 0.3.0 has no checksums, so it too is replaced.
    """

    def __init__(self, checksum: str, read: Reader) -> None:
        self.name, self.read_source = _cache_name(checksum), read
        self._use(open_cached(self.name, self._convert, VectorFiles))

    def as_written(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        try:
            return self.files.read(words)
        except DAMAGE_ERRORS:
            return open_cached(self.name, self._convert, partial(self._reopen_and_read, words))

    def _reopen_and_read(self, words: Sequence[str], folder: Path) -> tuple[np.ndarray, np.ndarray]:
        """Files that are open stay as they were, even after another process has rebuilt them."""
        self.files = files = VectorFiles(folder)
        return files.read(words)

    def _convert(self, folder: Path) -> None:
        write_vectors(folder, self.read_source())


def is_converted(checksum: str) -> bool:
    """Whether the cache has the source with this checksum, in a form that can be checked."""
    return (cache_root() / _cache_name(checksum) / CHECKSUM).exists()


def _cache_name(checksum: str) -> str:
    return f"vectors-1/{checksum[:20]}"
