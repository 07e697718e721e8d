"""Finding the same text in two splits, even when it was typed differently in each."""

import unicodedata
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

# Unicode's categories of punctuation, spaces, control characters and free-standing accents.
IGNORED_CATEGORIES = ("P", "Z", "C", "Sk")
# People type these for an apostrophe, and NFKC would leave a combining accent or a letter.
ACUTE_ACCENT, LETTER_APOSTROPHE = "\u00b4", "\u02bc"
PairKey = tuple[str, str]


class _KeptCharacters(dict[int, int | None]):
    """A table for `str.translate`, which is filled as characters are met."""

    def __missing__(self, code: int) -> int | None:
        ignored = unicodedata.category(chr(code)).startswith(IGNORED_CATEGORIES)
        self[code] = None if ignored else code
        return self[code]


_KEPT = _KeptCharacters()


def text_key(text: str) -> str:
    """The same key for texts that differ only in case, punctuation, spacing or typography.

    A text that is nothing but punctuation is its own key, so that such texts do not all match.
    """
    plain = text.replace(ACUTE_ACCENT, "").replace(LETTER_APOSTROPHE, "")
    return unicodedata.normalize("NFKC", plain).casefold().translate(_KEPT) or text


def premise_keys(pairs: pa.Table) -> list[str]:
    """The key of each pair's premise."""
    return _keys(pairs["premise"])


def pair_keys(pairs: pa.Table) -> list[PairKey]:
    return list(zip(premise_keys(pairs), _keys(pairs["hypothesis"]), strict=True))


def without_premises_of(pairs: pa.Table, others: Iterable[pa.Table]) -> pa.Table:
    """The pairs whose premise is in none of the other tables."""
    return pairs.filter(pc.invert(_has_premise_of(pairs, others)))


def shared_pairs(pairs: pa.Table, other: pa.Table) -> int:
    """How many of these pairs occur in `other` too, whatever their labels."""
    return shared_pairs_by_split({"pairs": pairs}, other)["pairs"]


def shared_pairs_by_split(splits: Mapping[str, pa.Table], other: pa.Table) -> dict[str, int]:
    """`shared_pairs` for each split. It reads `other`, which may be large, only once."""
    known = set(pair_keys(other.filter(_has_premise_of(other, splits.values()))))
    return {name: sum(key in known for key in pair_keys(pairs)) for name, pairs in splits.items()}


def _has_premise_of(pairs: pa.Table, others: Iterable[pa.Table]) -> pa.Array:
    known = {key for other in others for key in premise_keys(other)}
    return pa.array([key in known for key in premise_keys(pairs)], pa.bool_())


def _keys(texts: pa.ChunkedArray) -> list[str]:
    """Corpora repeat their texts, so the key of each distinct one is computed only once."""
    encoded = texts.combine_chunks().dictionary_encode()
    keys = [text_key(text) for text in encoded.dictionary.to_pylist()]
    return [keys[index] for index in encoded.indices.to_numpy().tolist()]
