"""Encoding a whole split, from the pipeline's tables of pairs and triplets, as arrays."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.corpus.labels import LABELS, NON_ENTAILMENT, collapse_label
from nli.text.arrays import NO_LABEL, NOT_FIRST, Arrays
from nli.text.encode_pairs import arrays_of
from nli.text.syntax.tree import Trees
from nli.text.vectors.lookup import Vectors

TRIPLET_COLUMNS = ["text_id", "word", "head", "relation"]


def encode_split(
    pairs: pa.Table, triplets: pa.Table, vectors: Vectors, labels: Sequence[str] = LABELS
) -> tuple[Arrays, dict[str, float]]:
    """Encode the pairs of one dataset split.

    Args:
        pairs: The split's table of pairs.
        triplets: The parsed texts, with a row for each word, sorted by text id. The texts of
            other splits may be among them, and have no effect on the result.
        vectors: The word vectors.
        labels: The model's labels, in the order of its outputs.

    Returns:
        The arrays, and figures on how much of the split the vectors cover.
    """
    text_ids = np.concatenate([pairs[name].to_numpy() for name in ("premise_id", "hypothesis_id")])
    ids, first_use, text_index = np.unique(text_ids, return_index=True, return_inverse=True)
    passages = pa.chunked_array([*pairs["premise"].chunks, *pairs["hypothesis"].chunks])
    trees = _trees(triplets, ids)
    matrix, has_vector = vectors.look_up(trees.vocabulary)

    label_names, label_index = _distinct(pairs["label"].fill_null(""))
    # A model with three labels has no output for non-entailment, which means "not label 0".
    numbers = {NON_ENTAILMENT: NOT_FIRST} | {label: k for k, label in enumerate(labels)}
    label_numbers = np.array(
        [numbers.get(collapse_label(name, labels), NO_LABEL) for name in label_names]
    )

    def place_of(pair: int) -> str:
        [row] = pairs.slice(pair, 1).to_pylist()
        return f"{row.get('file')}, row {row.get('row')}"

    texts = passages.take(first_use).to_pylist()
    texts_of_pairs = text_index.reshape(2, -1).T  # [pairs, 2] The premise and the hypothesis.
    arrays = arrays_of(texts, trees, matrix, texts_of_pairs, label_numbers[label_index], place_of)
    coverage = {
        "words": len(trees.word),
        "vocabulary": len(trees.vocabulary),
        "vocabulary_coverage": float(has_vector.mean()),
        "word_coverage": float(has_vector[trees.word].mean()),
    }
    return arrays, coverage


def _trees(triplets: pa.Table, ids: np.ndarray) -> Trees:
    """Return the trees of the texts with these sorted ids."""
    triplets = triplets.filter(pc.is_in(triplets["text_id"], pa.array(ids)))
    starts = np.searchsorted(triplets["text_id"].to_numpy(), ids)
    vocabulary, word = _distinct(triplets["word"])
    relations, relation = _distinct(triplets["relation"])
    length = np.diff(starts, append=len(triplets))
    return Trees(length, vocabulary, word, triplets["head"].to_numpy(), relations, relation)


def _distinct(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """Return a column's distinct strings in sorted order, and each row's index among them."""
    distinct = pc.unique(column).sort()
    return distinct.to_pylist(), pc.index_in(column, distinct).to_numpy()
