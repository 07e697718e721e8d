"""Finds premises and pairs that occur in two splits, even if they are typed differently in each.

This is used to keep evaluation data out of training, and to report what overlap remains. The
functions take tables of pairs with the columns of `nli.corpus.pairs.SCHEMA`.
"""

import unicodedata
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

# Unicode's categories of punctuation, spaces, control characters and free-standing accents.
IGNORED_CATEGORIES = ("P", "Z", "C", "Sk")
# People type these two characters in place of an apostrophe. They are removed separately, because
# after Unicode normalisation (NFKC) they would count as a combining accent and as a letter.
ACUTE_ACCENT, LETTER_APOSTROPHE = "\u00b4", "\u02bc"
PairKey = tuple[str, str]  # The `text_key` of a premise and of its hypothesis.


class _KeptCharacters(dict[int, int | None]):
    """A table for `str.translate` that deletes ignored characters. It is filled on demand."""

    def __missing__(self, code: int) -> int | None:
        ignored = unicodedata.category(chr(code)).startswith(IGNORED_CATEGORIES)
        self[code] = None if ignored else code
        return self[code]


_KEPT_CHARACTERS = _KeptCharacters()


def text_key(text: str) -> str:
    """Return a key for `text` that ignores case, punctuation, spacing and typography.

    A text that is nothing but punctuation is its own key, so that such texts do not all match.
    """
    stripped = text.replace(ACUTE_ACCENT, "").replace(LETTER_APOSTROPHE, "")
    return unicodedata.normalize("NFKC", stripped).casefold().translate(_KEPT_CHARACTERS) or text


def premise_keys(pairs: pa.Table) -> list[str]:
    """Return the `text_key` of the premise in each row of `pairs`."""
    return _keys(pairs["premise"])


def pair_keys(pairs: pa.Table) -> list[PairKey]:
    """Return the `text_key` of the premise and of the hypothesis in each row of `pairs`."""
    return list(zip(premise_keys(pairs), _keys(pairs["hypothesis"]), strict=True))


def without_premises_of(pairs: pa.Table, others: Iterable[pa.Table]) -> pa.Table:
    """Return the rows of `pairs` whose premise occurs in none of the tables in `others`."""
    return pairs.filter(pc.invert(_has_premise_of(pairs, others)))


def shared_pairs(pairs: pa.Table, other: pa.Table) -> int:
    """Count the rows of `pairs` that also occur in the table `other`, whatever their labels."""
    return shared_pairs_by_split({"pairs": pairs}, other)["pairs"]


def shared_pairs_by_split(splits: Mapping[str, pa.Table], other: pa.Table) -> dict[str, int]:
    """Count, for each of the named `splits`, its pairs that also occur in the table `other`.

    This is faster than counting split by split, because `other` is processed only once.
    """
    candidates = other.filter(_has_premise_of(other, splits.values()))
    other_keys = set(pair_keys(candidates))
    return {
        name: sum(key in other_keys for key in pair_keys(pairs)) for name, pairs in splits.items()
    }


def _has_premise_of(pairs: pa.Table, others: Iterable[pa.Table]) -> pa.Array:
    """Return a mask of the rows of `pairs` whose premise occurs in any of `others`."""
    other_keys = {key for other in others for key in premise_keys(other)}
    return pa.array([key in other_keys for key in premise_keys(pairs)], pa.bool_())


def _keys(texts: pa.ChunkedArray) -> list[str]:
    """Return each text's key. Corpora repeat texts, so each distinct text is converted once."""
    encoded = texts.combine_chunks().dictionary_encode()
    keys = [text_key(text) for text in encoded.dictionary.to_pylist()]
    return [keys[index] for index in encoded.indices.to_numpy().tolist()]
