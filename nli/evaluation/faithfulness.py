"""Measure whether an explanation ranks highest the words that the model really relies on.

An explanation gives each word a push, which is an attribution score: how far the word moves the
model toward a label. If the explanation is faithful, deleting the words that push most toward the
predicted label lowers that label's probability more than deleting other words does.

Four rankings of a pair's words are compared:

- `explanation`: the words with the largest push come first.
- `random`: the order is random.
- `most_overlap`: the words that occur in both the premise and the hypothesis come first.
- `least_overlap`: the words that occur in only one of them come first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nli.errors import InputError
from nli.text.spans import TokenizedText, word_spans

if TYPE_CHECKING:
    from nli.inference.explain.explanation import Explanation

DELETED_FRACTION = 0.2  # how much of each pair is deleted, counted in words
RANKINGS = ("explanation", "random", "most_overlap", "least_overlap")
# A function that takes [premise, hypothesis] lists, and returns each one's probabilities by label.
PredictFunction = Callable[[list[list[str]]], Sequence[dict[str, float]]]


class ScoredWord(NamedTuple):
    """One word of a pair, with the scores that it is ranked by.

    Attributes:
        side: 0 if the word is in the premise, and 1 if it is in the hypothesis.
        start: The offset of the word's first character in that text.
        end: The offset just after its last character.
        push: Its attribution score toward the predicted label.
        is_shared: Whether the pair's other text has the same word.
    """

    side: int
    start: int
    end: int
    push: float
    is_shared: bool


def faithfulness(
    explanations: Sequence[Explanation],
    highlights: Sequence[Any],
    predict: PredictFunction,
    seed: int,
) -> dict[str, Any]:
    """Delete the top words of each ranking, and measure how far the model's confidence falls.

    Args:
        explanations: The explanation of the model's prediction for each pair.
        highlights: For each pair, the words that human annotators marked as important, as in
            the e-SNLI corpus, or None. The format is a list with one dict for each annotator,
            in which `sentence1` (the premise) and `sentence2` are lists of [word, offset].
        predict: The function that runs the model on the pairs after words are deleted.
        seed: The seed of the random ranking.

    Returns:
        A dict with these keys:

        - `pairs`: the number of pairs.
        - `fall`, `standard_error`: for each ranking, the mean fall in the predicted label's
          probability, and the standard error of that mean.
        - `times_random`: the fall under `explanation` divided by the fall under `random`, or
          None if the latter is not positive.
        - `people`, only if some pairs have highlights: its own `pairs`, `agreement` and
          `standard_error`. If a majority of annotators marked k words, a ranking's agreement is
          the fraction of its top k words that are among them.

    Raises:
        InputError: If a pair's highlights are not in the format above.
    """
    rng = np.random.default_rng(seed)
    shortened_pairs, agreements = [], []
    for explanation, pair_highlights in zip(explanations, highlights, strict=True):
        words = _scored_words(explanation)
        orders = _rank_words(words, rng)
        for order in orders:
            ranked = [words[index] for index in order]
            shortened_pairs.append(_delete_top_words(explanation, ranked))
        if pair_highlights:
            is_marked = _marked_by_majority(words, pair_highlights)
            if is_marked.any():
                top_words = orders[:, : is_marked.sum()]
                agreements.append(is_marked[top_words].mean(1))

    originals = [explanation for explanation in explanations for _ in RANKINGS]
    falls = [
        original.probabilities[original.label] - probabilities_after[original.label]
        for original, probabilities_after in zip(originals, predict(shortened_pairs), strict=True)
    ]
    result = _summary(np.reshape(falls, (-1, len(RANKINGS))), "fall")
    explanation_fall, random_fall = result["fall"]["explanation"], result["fall"]["random"]
    result["times_random"] = explanation_fall / random_fall if random_fall > 0 else None
    if agreements:
        result["people"] = _summary(np.array(agreements), "agreement")
    return result


def _scored_words(explanation: Explanation) -> list[ScoredWord]:
    """Return the words of the premise and then of the hypothesis, without punctuation.

    Deleting punctuation changes little, so it would make the random ranking too easy to beat.
    """
    words = []
    for side, (_, passage, other_passage) in enumerate(explanation.sides):
        # A passage has one triplet for each token, and the token is the triplet's `dependent`.
        tokens = [triplet.dependent for triplet in passage.triplets]
        other_tokens = {triplet.dependent.lower() for triplet in other_passage.triplets}
        spans = word_spans(TokenizedText(passage.text, tokens))
        for token, triplet, (start, end) in zip(tokens, passage.triplets, spans, strict=True):
            if any(character.isalnum() for character in token):
                push = triplet.push[explanation.label]
                words.append(ScoredWord(side, start, end, push, token.lower() in other_tokens))
    return words


def _rank_words(words: list[ScoredWord], rng: np.random.Generator) -> np.ndarray:
    """Return the words' indices in the order of each of `RANKINGS`, shaped [rankings, words]."""
    pushes = np.array([word.push for word in words], float)
    is_shared = np.array([word.is_shared for word in words], float)
    noise = rng.random(len(words))  # it is below 1, so in the overlap rankings it only breaks ties
    return np.argsort(-np.stack([pushes, noise, noise + is_shared, noise - is_shared]))


def _delete_top_words(explanation: Explanation, ranked: list[ScoredWord]) -> list[str]:
    """Return the premise and the hypothesis without the first `DELETED_FRACTION` of `ranked`.

    Each text always keeps its lowest-ranked word, so that it never becomes empty.
    """
    characters = [list(passage.text) for _, passage, _ in explanation.sides]
    lowest_ranked_by_side = {word.side: word for word in ranked}
    deletable = [word for word in ranked if word is not lowest_ranked_by_side[word.side]]
    delete_count = max(round(DELETED_FRACTION * len(ranked)), 1)
    for word in deletable[:delete_count]:
        # Blank the characters, and do not remove them, so that other words' offsets stay valid.
        characters[word.side][word.start : word.end] = [""] * (word.end - word.start)
    return ["".join(text) for text in characters]


def _marked_by_majority(words: list[ScoredWord], annotations: Any) -> np.ndarray:
    """Return, for each word, whether more than half of the annotators marked its first letter."""
    votes: Counter[tuple[int, int]] = Counter()  # by side and character offset
    try:
        for annotation in annotations:
            for side, key in enumerate(("sentence1", "sentence2")):
                marked_characters = {
                    (side, offset)
                    for marked_word, start in annotation[key]
                    for offset in range(start, start + len(marked_word))
                }
                votes.update(marked_characters)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"The highlights {repr(annotations)[:40]} are not in the expected format: a list with "
            "one object for each annotator, whose sentence1 and sentence2 are lists of "
            "[word, offset]. Correct that column, or rename it so that it is ignored."
        ) from None
    return np.array([2 * votes[word.side, word.start] > len(annotations) for word in words], bool)


def _summary(values: np.ndarray, name: str) -> dict[str, Any]:
    """Average `values`, of shape [pairs, rankings], and return the means under the key `name`."""
    means = values.mean(0).tolist()
    standard_errors = (values.std(0) / len(values) ** 0.5).tolist()
    return {
        "pairs": len(values),
        name: dict(zip(RANKINGS, means, strict=True)),
        "standard_error": dict(zip(RANKINGS, standard_errors, strict=True)),
    }
