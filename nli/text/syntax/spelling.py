"""What the built-in parser knows about a word before it sees the word's context."""

import re
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# The parser has one table of embeddings. The word in lower case, its last three letters, its last
# two letters and its shape are each hashed into a range of rows of their own.
WORD_ROWS, LONG_SUFFIX_ROWS, SHORT_SUFFIX_ROWS, SHAPE_ROWS = 6144, 2048, 512, 512
TABLE_ROWS = WORD_ROWS + LONG_SUFFIX_ROWS + SHORT_SUFFIX_ROWS + SHAPE_ROWS
FEATURES = 4
CACHED_WORDS = 16_384
MAX_CHARACTERS = 40

LETTERS = "abcdefghijklmnopqrstuvwxyz"
SHAPES = bytes.maketrans(
    (LETTERS + LETTERS.upper() + "0123456789").encode() + bytes(range(128, 256)),
    b"x" * 26 + b"X" * 26 + b"d" * 10 + b"x" * 128,
)
LONG_RUN = re.compile(rb"(?<=xx)x+|(?<=XXX)X+|(?<=dddd)d+")


def spelling_features(words: Sequence[str]) -> np.ndarray:
    """Return [words, FEATURES]: the rows of the parser's embedding table for each of `words`."""
    packed = b"".join([_packed_features(word[-MAX_CHARACTERS:]) for word in words])
    return np.frombuffer(packed, "<u2").reshape(-1, FEATURES).astype(np.int64)


@lru_cache(CACHED_WORDS)
def _packed_features(word: str) -> bytes:
    """Return the word's rows as four 16-bit numbers. The shape of "Covid-19" is "Xxx-dd"."""
    lower = word.lower().encode(errors="surrogatepass")
    shape = LONG_RUN.sub(b"", word.encode(errors="surrogatepass").translate(SHAPES))
    return struct.pack(
        "<4H",
        zlib.crc32(lower) % WORD_ROWS,
        zlib.crc32(lower[-3:]) % LONG_SUFFIX_ROWS + WORD_ROWS,
        zlib.crc32(lower[-2:]) % SHORT_SUFFIX_ROWS + WORD_ROWS + LONG_SUFFIX_ROWS,
        zlib.crc32(shape) % SHAPE_ROWS + TABLE_ROWS - SHAPE_ROWS,
    )
