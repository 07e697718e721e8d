"""From the built-in parser's scores to trees, for a whole padded batch at once.

Here a root is written as a word that is its own head.
"""

import numpy as np


def decode_trees(scores: np.ndarray, starts: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Return the position of each word's head, such that every sentence is one tree.

    Each word takes its best head within its sentence, and the word that gains most by being a
    root becomes the root. That nearly always gives a tree, and any cycle is then broken.

    Args:
        scores: [texts, dependent, head], with very low scores for heads that are padding. A word's
            score for itself is its score for being a root. The array is overwritten.
        starts: [texts, length], True for the first word of each sentence and False for padding.
        present: [texts, length], True for a word and False for padding.

    Returns:
        [texts, length]. The entries for padding mean nothing.
    """
    texts, length = present.shape
    first_words = np.flatnonzero(starts)
    sentences = starts.cumsum().reshape(texts, length)
    if len(first_words) > texts:
        split = np.flatnonzero(sentences[:, 0] != sentences[:, -1])
        apart = sentences[split, :, None] != sentences[split, None, :]
        scores[split] = np.where(apart, -np.inf, scores[split])

    # From here on the words of all texts are numbered end to end.
    scores = scores.reshape(texts * length, length)
    words = np.arange(texts * length)
    positions = words % length
    root_scores = scores[words, positions]
    scores[words, positions] = -np.inf
    heads = scores.argmax(axis=1)
    root_gains = np.where(present.ravel(), root_scores - scores[words, heads], -np.inf)
    roots = np.lexsort((-root_gains, sentences.ravel()))[first_words]
    heads[roots] = positions[roots]
    _break_cycles(heads, scores, words - positions)
    return heads.reshape(texts, length)


def _break_cycles(heads: np.ndarray, scores: np.ndarray, text_starts: np.ndarray) -> None:
    """Change `heads` until every word leads to a root.

    In each round, each text with a cycle moves one word of a cycle to a head that already leads to
    the root. It makes the move that loses the least score.
    """
    length = scores.shape[1]
    while True:
        parents = heads + text_starts
        # After `length` steps or more from head to head, every word is at a root or on a cycle.
        reached = parents
        for _ in range(length.bit_length()):
            reached = reached[reached]
        rooted = parents[reached] == reached
        if rooted.all():
            return
        on_cycle = np.flatnonzero(np.bincount(reached[~rooted]))
        texts = on_cycle // length
        options = np.where(rooted.reshape(-1, length)[texts], scores[on_cycle], -np.inf)
        losses = scores[on_cycle, heads[on_cycle]] - options.max(axis=1)
        best = np.lexsort((losses, texts))[np.flatnonzero(np.diff(texts, prepend=-1))]
        heads[on_cycle[best]] = options[best].argmax(axis=1)
