"""From the pairs and triplet tables to arrays."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.corpus.labels import LABELS, NON_ENTAILMENT, fold
from nli.corpus.limits import check_pair
from nli.text.arrays import NO_LABEL, NOT_FIRST, Arrays
from nli.text.vectors.lookup import Vectors

TRIPLET_COLUMNS = ["text_id", "word", "head", "relation"]


def encode(
    pairs: pa.Table, triplets: pa.Table, vectors: Vectors, labels: Sequence[str] = LABELS
) -> tuple[Arrays, dict[str, float]]:
    """A split's arrays, and how well the vectors cover it. `triplets` is sorted by text id.

    The arrays depend on this split's texts alone, whatever else the triplet table holds.
    """
    sides = [pairs[column].to_numpy() for column in ("premise_id", "hypothesis_id")]
    ids, first, text = np.unique(np.concatenate(sides), return_index=True, return_inverse=True)
    texts = pa.chunked_array([*pairs["premise"].chunks, *pairs["hypothesis"].chunks]).take(first)
    triplets = triplets.filter(pc.is_in(triplets["text_id"], pa.array(ids)))
    starts = np.searchsorted(triplets["text_id"].to_numpy(), ids)
    words, word = _index(triplets["word"])
    relations, relation = _index(triplets["relation"])
    matrix, known = vectors.look_up(words)
    names, name = _index(pairs["label"].fill_null(""))
    codes = {NON_ENTAILMENT: NOT_FIRST} | {label: k for k, label in enumerate(labels)}
    label = np.array([codes.get(fold(x, labels), NO_LABEL) for x in names], np.int8)[name]
    arrays = Arrays(
        vectors=matrix,
        length=np.diff(starts, append=len(triplets)).astype(np.int16),
        word=word,
        head=triplets["head"].to_numpy().astype(np.int16),
        relation=relation.astype(np.int16),
        premise=text[: len(pairs)].astype(np.int32),
        hypothesis=text[len(pairs) :].astype(np.int32),
        label=label,
        relations=relations,
        vocabulary=words,
        texts=texts.to_pylist(),
    )
    _check_sizes(arrays, pairs)
    coverage = {
        "words": len(word),
        "vocabulary": len(words),
        "vocabulary_coverage": float(known.mean()),
        "word_coverage": float(known[word].mean()),
    }
    return arrays, coverage


def _check_sizes(arrays: Arrays, pairs: pa.Table) -> None:
    """The parser splits off punctuation, which can take a pair over the limit."""
    p, h = (arrays.length[side].astype(int) for side in (arrays.premise, arrays.hypothesis))
    largest = int((p * h).argmax())
    [about] = pairs.slice(largest, 1).to_pylist()
    place = about.get("place") or f"{about.get('file')}, row {about.get('row')}"
    check_pair(p[largest], h[largest], place)


def _index(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """The distinct strings in order, and each row's index among them."""
    distinct = pc.unique(column).sort()
    return distinct.to_pylist(), pc.index_in(column, distinct).to_numpy()
