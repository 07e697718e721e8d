"""Deciding how long a premise may be before a trained model judges it through its evidence."""

import numpy as np

from nli.corpus.limits import MAX_WORDS
from nli.store.model import Model
from nli.text.arrays import Arrays

USUAL_PERCENTILE = 99  # A few very long premises teach a model little about reading such ones.
MUCH_LONGER = 1.5
ALWAYS_WHOLE_WORDS = 60  # One ordinary sentence is read whole, however short the training data is.


def longest_whole_premise(train: Arrays, start: Model | None) -> int:
    """Return the most words in a premise that a new model will read whole.

    Args:
        train: The pairs that it is trained on.
        start: The model that it is fine-tuned from, if any. What that one reads whole, it does too.
    """
    words = np.array([text.count(" ") + 1 for text in train.texts])
    usual = np.percentile(words[train.premise], USUAL_PERCENTILE)
    inherited = (start and start.whole_premise_words) or 0
    return min(max(round(MUCH_LONGER * usual), inherited, ALWAYS_WHOLE_WORDS), MAX_WORDS)
