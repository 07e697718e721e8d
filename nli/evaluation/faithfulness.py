"""Whether an explanation ranks highest the words that the model, and people, rely on."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nli.errors import InputError
from nli.inference.explain.explanation import Explanation
from nli.nn.batch import Text, word_spans

DELETED = 0.2  # of a pair's words
RANKINGS = ("explanation", "random", "most_overlap", "least_overlap")
Predict = Callable[[list[list[str]]], Sequence[dict[str, float]]]


class Word(NamedTuple):
    side: int
    start: int
    end: int
    push: float  # toward the predicted label
    shared: bool  # the other passage has it too


def faithfulness(
    explanations: Sequence[Explanation], highlights: Sequence[Any], predict: Predict, seed: int
) -> dict[str, Any]:
    """The fall in the predicted label's probability when each ranking's top words are deleted.

    A pair may have `highlights`, as in e-SNLI. Then also the share of each ranking's top that most
    people marked, where the top is as many words as they marked.
    """
    rng, shortened, agreements = np.random.default_rng(seed), [], []
    for explanation, marks in zip(explanations, highlights, strict=True):
        words = _words(explanation)
        chance = rng.random(len(words))  # it also breaks the ties in overlap
        push, shared = np.array([[x.push for x in words], [x.shared for x in words]])
        orders = np.argsort(-np.stack([push, chance, chance + shared, chance - shared]))
        shortened += [_without(explanation, [words[k] for k in order]) for order in orders]
        if marks and (marked := _marked(words, marks)).any():
            agreements.append(marked[orders[:, : marked.sum()]].mean(1))
    each = [x for x in explanations for _ in RANKINGS]
    after = zip(each, predict(shortened), strict=True)
    falls = np.reshape(
        [x.probabilities[x.label] - y[x.label] for x, y in after], (-1, len(RANKINGS))
    )
    found = _summary(falls, "fall")
    fall = found["fall"]
    found["times_random"] = fall["explanation"] / fall["random"] if fall["random"] > 0 else None
    return found | ({"people": _summary(np.array(agreements), "agreement")} if agreements else {})


def _summary(values: np.ndarray, name: str) -> dict[str, Any]:
    means, errors = values.mean(0).tolist(), (values.std(0) / len(values) ** 0.5).tolist()
    return {
        "pairs": len(values),
        name: dict(zip(RANKINGS, means, strict=True)),
        "standard_error": dict(zip(RANKINGS, errors, strict=True)),
    }


def _words(explanation: Explanation) -> list[Word]:
    """Without punctuation, which would make chance too easy to beat."""
    return [
        Word(side, *span, x.push[explanation.label], x.dependent.lower() in others)
        for side, (_, own, other) in enumerate(explanation.sides)
        for others in [{x.dependent.lower() for x in other.triplets}]
        for spans in [word_spans(Text(own.text, [x.dependent for x in own.triplets]))]
        for x, span in zip(own.triplets, spans, strict=True)
        if any(map(str.isalnum, x.dependent))
    ]


def _without(explanation: Explanation, ranked: list[Word]) -> list[str]:
    """Each passage keeps at least the word that ranks lowest."""
    texts = [list(passage.text) for _, passage, _ in explanation.sides]
    last = {word.side: word for word in ranked}
    free = [word for word in ranked if word is not last[word.side]]
    for word in free[: max(round(DELETED * len(ranked)), 1)]:
        texts[word.side][word.start : word.end] = [""] * (word.end - word.start)
    return ["".join(text) for text in texts]


def _marked(words: list[Word], people: Any) -> np.ndarray:
    votes: Counter[tuple[int, int]] = Counter()
    try:
        for person in people:
            for side, name in enumerate(("sentence1", "sentence2")):
                votes.update({(side, k) for x, at in person[name] for k in range(at, at + len(x))})
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"The highlights {repr(people)[:40]} are not a list with, for each person, "
            "sentence1 and sentence2 as lists of [word, offset]. Mend or rename that column."
        ) from None
    return np.array([2 * votes[word.side, word.start] > len(people) for word in words], bool)
