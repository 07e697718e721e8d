"""The built-in word vectors, which ship in the package compressed by product quantisation.

Product quantisation cuts a vector into short slices and stores one byte for each: the index of the
nearest of 256 centroids. Every word has such a code. The commoner words have one or two more
*stages*, each of which encodes the error that the stages before it left.

`python -m nli.training.builtin.vectors` writes the files, and docs/builtin.md describes them.
"""

import hashlib
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import NormalDist

import numpy as np

from nli.core.files import read_json
from nli.errors import InputError
from nli.text.vectors.lookup import UNKNOWN_SPREAD

BUILTIN_VECTORS = Path(__file__).with_name("builtin")
ARRAYS, RECORD = "vectors.npz", "vectors.json"
CENTROIDS = 256
MAX_WORD_BYTES = 24
# One byte more than any stored word has, so that a longer word, cut to this size, matches none.
WORD_TYPE = f"S{MAX_WORD_BYTES + 1}"

# Each byte of an unknown word's hash picks one of 256 equally likely values of Gaussian noise.
NOISE_BY_BYTE = np.array(
    [NormalDist(0, UNKNOWN_SPREAD).inv_cdf((byte + 0.5) / 256) for byte in range(256)], np.float32
)


class CompressedVectors:
    """The vectors in a `folder` that the rebuild command has filled. They ignore letter case.

    Attributes:
        width: The number of dimensions of a vector.
        words: The known words, in lower case and UTF-8, sorted.
    """

    def __init__(self, folder: Path) -> None:
        try:
            with np.load(folder / ARRAYS) as stored:
                self.words, self._norms = stored["words"], stored["norms"]
                stage_counts, codebooks = stored["stage_counts"], stored["codebooks"]
                self._codes = [stored[f"codes_{stage}"] for stage in range(len(codebooks))]
        except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{folder / ARRAYS} cannot be read ({error}). Install the package again."
            ) from None
        stages, slices, _, slice_width = codebooks.shape
        self.width: int = slices * slice_width
        self._centroids = codebooks.astype(np.float32).reshape(stages, -1, slice_width)
        self._slice_starts = CENTROIDS * np.arange(slices)
        self._stage_counts = stage_counts
        # A stage stores codes only for the words that have it. This is each word's row in them.
        self._code_rows = [
            np.cumsum(stage_counts > stage, dtype=np.int32) - 1 for stage in range(stages)
        ]

    def look_up(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors of `words`, and whether each word is known.

        An unknown word gets noise that depends on its lower-case spelling alone, so different
        unknown words get unrelated vectors.
        """
        spellings = [word.lower().encode(errors="surrogatepass") for word in words]
        keys = np.array(spellings, WORD_TYPE)
        rows = np.minimum(self.words.searchsorted(keys), len(self.words) - 1)
        known = self.words[rows] == keys
        vectors = self.decode(rows)
        if unknown := np.flatnonzero(~known).tolist():
            hashes = b"".join(hashlib.shake_128(spellings[k]).digest(self.width) for k in unknown)
            noise = NOISE_BY_BYTE.take(np.frombuffer(hashes, np.uint8))
            vectors[unknown] = noise.reshape(-1, self.width)
        return vectors, known

    def decode(self, rows: np.ndarray) -> np.ndarray:
        """Return the vectors of the words at these `rows` of `words`."""
        vectors = self._decode_stage(0, rows)
        stage_counts = self._stage_counts[rows]
        for stage in range(1, len(self._codes)):
            refined = np.flatnonzero(stage_counts > stage)
            vectors[refined] += self._decode_stage(stage, rows[refined])
        vectors *= self._norms[rows, None].astype(np.float32)
        return vectors

    def _decode_stage(self, stage: int, rows: np.ndarray) -> np.ndarray:
        codes = self._codes[stage].take(self._code_rows[stage][rows], axis=0)
        slices = self._centroids[stage].take(codes + self._slice_starts, axis=0)
        return slices.reshape(len(rows), self.width)


@cache
def builtin_vectors() -> CompressedVectors:
    """Return the vectors that ship in the package. The parser and the models share one copy."""
    return CompressedVectors(BUILTIN_VECTORS)


def builtin_checksum() -> str:
    """Return the SHA-256 of the built-in vectors, as their rebuild command recorded it."""
    return read_json(BUILTIN_VECTORS / RECORD)["checksum"]
