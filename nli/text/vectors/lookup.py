"""Looking words up: the `Vectors` interface, and the vectors that are kept in the cache.

Vectors from a download or from a user's file are converted once into the files of `files.py`, and
are converted again if those are damaged. The built-in vectors, in `compressed.py`, need no cache.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from nli.core.cache import DAMAGE_ERRORS, cache_root, open_cached
from nli.text.vectors.files import CHECKSUM, Block, VectorFiles, write_vectors

UNKNOWN_VECTORS = 100
# An unknown word's vector is noise with about the standard deviation of GloVe's own numbers.
UNKNOWN_SPREAD = 0.35

# A function that reads the vectors from their source. It is called only to convert them.
Reader = Callable[[], Iterable[Block]]


class Vectors(Protocol):
    """Pretrained word vectors, from any source.

    Attributes:
        width: The number of dimensions of a vector.
    """

    width: int

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the float32 vectors of `words`, and whether the source has each word.

        A word that the source lacks gets a fixed random vector.
        """
        ...


class FolderVectors:
    """The vectors in a `folder` that `write_vectors` has filled."""

    def __init__(self, folder: Path) -> None:
        self._use(VectorFiles(folder))

    def _use(self, files: VectorFiles) -> None:
        self.files, self.folder, self.width = files, files.folder, files.width
        # NumPy promises that RandomState's stream never changes, and stored models rely on it.
        noise = np.random.RandomState(0).normal(0, UNKNOWN_SPREAD, (UNKNOWN_VECTORS, self.width))
        self.unknown = noise.astype(np.float32)

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors of `words`, and whether the source has each word.

        A word is sought in lower case first, and then as it is written. A word that is not found
        gets one of `UNKNOWN_VECTORS` random vectors, chosen by a hash of its lower-case form.
        """
        vectors, known = self._read([word.lower() for word in words])
        if missing := np.flatnonzero(~known).tolist():
            vectors[missing], known[missing] = self._read([words[k] for k in missing])
        for k in np.flatnonzero(~known).tolist():
            vectors[k] = self.unknown[zlib.crc32(words[k].lower().encode()) % UNKNOWN_VECTORS]
        return vectors, known

    def _read(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        return self.files.read(words)


class CachedVectors(FolderVectors):
    """The cache's copy of a source of vectors, which is converted again if it proves damaged.

    A conversion by release 0.3.0 has no checksums, so it too is replaced.

    Args:
        checksum: The checksum of the source, which names its folder in the cache.
        read: A function that reads the source, in case the cache has no sound copy.
    """

    def __init__(self, checksum: str, read: Reader) -> None:
        self.name, self.read_source = _cache_name(checksum), read
        self._use(open_cached(self.name, self._convert, VectorFiles))

    def _read(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        try:
            return self.files.read(words)
        except DAMAGE_ERRORS:
            return open_cached(self.name, self._convert, partial(self._reopen_and_read, words))

    def _reopen_and_read(self, words: Sequence[str], folder: Path) -> tuple[np.ndarray, np.ndarray]:
        """Open the files anew: open files stay as they were when any process rebuilds them."""
        self.files = files = VectorFiles(folder)
        return files.read(words)

    def _convert(self, folder: Path) -> None:
        write_vectors(folder, self.read_source())


def is_converted(checksum: str) -> bool:
    """Return whether the cache has the source with this `checksum`, in a form that it can check."""
    return (cache_root() / _cache_name(checksum) / CHECKSUM).exists()


def _cache_name(checksum: str) -> str:
    return f"vectors-1/{checksum[:20]}"
