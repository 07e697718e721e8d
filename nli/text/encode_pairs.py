"""Encoding raw pairs as the arrays that our models read. Prediction uses this module.

The pipeline encodes whole splits from its stored tables instead, in `encode_split.py`. Both end in
`arrays_of`, so a pair gets the same input either way.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nli.corpus.limits import check_pair_size
from nli.text.arrays import NO_LABEL, Arrays
from nli.text.syntax.tree import Parser, Trees, index_strings
from nli.text.vectors.compressed import CompressedVectors
from nli.text.vectors.lookup import Vectors


class TextPair(NamedTuple):
    """A premise and a hypothesis that have been cleaned and checked.

    Attributes:
        premise: The passage that is taken to be true.
        hypothesis: The passage that is judged against it.
        place: Where the pair came from, for error messages, such as "pairs.csv, row 3".
    """

    premise: str
    hypothesis: str
    place: str


def encode_pairs(pairs: Sequence[TextPair], parser: Parser, vectors: Vectors) -> Arrays:
    """Parse each distinct passage of `pairs` once with `parser`, and look it up in `vectors`."""
    texts, text_indices = index_strings(text for pair in pairs for text in pair[:2])
    trees = parser.trees(texts)
    matrix = trees.vectors  # The built-in parser has looked the words up in the built-in vectors.
    if matrix is None or not isinstance(vectors, CompressedVectors):
        matrix, _ = vectors.look_up(trees.vocabulary)
    return arrays_of(
        texts,
        trees,
        matrix,
        text_indices.reshape(-1, 2),
        np.full(len(pairs), NO_LABEL),
        lambda pair: pairs[pair].place,
    )


def arrays_of(
    texts: list[str],
    trees: Trees,
    vectors: np.ndarray,
    pairs: np.ndarray,
    labels: np.ndarray,
    place_of: Callable[[int], str],
) -> Arrays:
    """Put parsed texts and their pairs together as arrays.

    Args:
        texts: The distinct passages.
        trees: Their dependency trees.
        vectors: [vocabulary, width] The vector of each word in the trees' vocabulary.
        pairs: [pairs, 2] The index in `texts` of each premise and each hypothesis.
        labels: [pairs] Each pair's label, numbered as in `Arrays.label`.
        place_of: Given a pair's index, returns where it came from, for an error message.

    Raises:
        InputError: A pair is over the size limit, now that punctuation counts as words.
    """
    lengths = trees.length.astype(np.int64)[pairs]
    largest = int(lengths.prod(1).argmax())
    check_pair_size(int(lengths[largest, 0]), int(lengths[largest, 1]), place_of(largest))
    return Arrays(
        vectors=vectors,
        length=trees.length.astype(np.int16),
        word=trees.word.astype(np.int32),
        head=trees.head.astype(np.int16),
        relation=trees.relation.astype(np.int16),
        premise=pairs[:, 0].astype(np.int32),
        hypothesis=pairs[:, 1].astype(np.int32),
        label=labels.astype(np.int8),
        relations=trees.relations,
        vocabulary=trees.vocabulary,
        texts=texts,
    )
