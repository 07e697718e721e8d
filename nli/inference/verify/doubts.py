"""Finding the words of a hypothesis whose votes went most against entailment."""

from collections.abc import Iterator, Sequence

import numpy as np

from nli.corpus.labels import ENTAILMENT
from nli.inference.evidence import MISSING_TERM_COST, Outcome, label_column
from nli.store.model import Model
from nli.text.cleaning.normalize import normalize_with_offsets
from nli.text.cleaning.replacement import Span
from nli.text.spans import TokenizedText, word_spans

MAX_DOUBTED_WORDS = 3
NOTABLE_FRACTION = 0.5  # A word's vote must be at least this fraction of the strongest.


def doubted_spans(model: Model, outcomes: Sequence[Outcome]) -> Iterator[list[Span]]:
    """Yield the offsets of the doubted words in each hypothesis, the most doubted first.

    Args:
        model: A model that can attribute its answers to words.
        outcomes: Each hypothesis with the evidence that decided on it. A key term that this lacks
            counts against the hypothesis, as it does in the support.
    """
    arrays, _, attributions = model.attributions([outcome.pair for outcome in outcomes])
    column = label_column(model, ENTAILMENT)
    for text, attribution, outcome in zip(arrays.hypothesis, attributions, outcomes, strict=True):
        words = arrays.words(text)
        normal, origins = normalize_with_offsets(arrays.texts[text])
        spans = list(word_spans(TokenizedText(normal, words)))
        is_missing = np.array([word.lower() in outcome.choice.missing for word in words])
        votes = attribution.pushes[1][:, column] - MISSING_TERM_COST * is_missing
        # A mark of punctuation is no word, and a word that the parser respelt has no place.
        votes *= [
            any(map(str.isalnum, word)) and normal[start:end] == word
            for word, (start, end) in zip(words, spans, strict=True)
        ]
        strongest = np.argsort(votes, kind="stable")[:MAX_DOUBTED_WORDS]
        yield [
            (origins[spans[k][0]][0], origins[spans[k][1] - 1][1])
            for k in strongest
            if votes[k] < min(NOTABLE_FRACTION * votes.min(), 0)
        ]
