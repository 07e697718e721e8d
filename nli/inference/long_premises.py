"""Judging a pair through its evidence, when its premise is too long for the model to read whole.

Prediction and the pipeline's evaluate stage both start from the cleaned premise, so they agree.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, batched

import numpy as np

from nli.corpus.cleaning import clean_text
from nli.corpus.limits import is_long
from nli.inference.evidence import Case, Evidence, Indexes, Outcome, build_case, judge
from nli.store.model import Model
from nli.text.arrays import Arrays
from nli.text.encode_pairs import TextPair

PAIRS_AT_ONCE = 100


def reading_of(pair: TextPair, model: Model, indexes: Indexes) -> TextPair | Case:
    """Return `pair` itself if `model` reads it whole, or else its evidence from `indexes`."""
    if is_long(pair.premise, model.whole_premise_words):
        return build_case(indexes.of([pair.premise]), pair.hypothesis, pair.place)
    return pair


def judge_cases(model: Model, readings: Sequence[TextPair | Case]) -> dict[int, Outcome]:
    """Return what `model` makes of those `readings` that are cases, by their position."""
    cases = {row: each for row, each in enumerate(readings) if isinstance(each, Case)}
    return dict(zip(cases, judge(model, list(cases.values())), strict=True))


def answer(
    model: Model, readings: Sequence[TextPair | Case]
) -> tuple[list[list[float]], dict[int, Outcome]]:
    """Return the probabilities that `model` gives all the `readings`, and the cases' outcomes."""
    outcomes = judge_cases(model, readings)
    whole = [each for each in readings if isinstance(each, TextPair)]
    probabilities = model.probabilities(whole).tolist() if whole else []
    for row, outcome in outcomes.items():
        probabilities.insert(row, outcome.probabilities)
    return probabilities, outcomes


def split_probabilities(model: Model, arrays: Arrays) -> np.ndarray:
    """Return the [pairs, labels] probabilities that prediction gives for the split `arrays`."""
    texts = arrays.texts
    is_long_text = np.array([is_long(text, model.whole_premise_words) for text in texts])
    long_rows: list[int] = np.flatnonzero(is_long_text[arrays.premise]).tolist() if texts else []
    probabilities, indexes = model.split_probabilities(arrays), Indexes()
    for rows in map(list, batched(long_rows, PAIRS_AT_ONCE)):
        cases = [
            build_case(indexes.of([texts[premise]]), texts[hypothesis], "A pair")
            for premise, hypothesis in zip(
                arrays.premise[rows], arrays.hypothesis[rows], strict=True
            )
        ]
        probabilities[rows] = [outcome.probabilities for outcome in judge(model, cases)]
    return probabilities


def in_given_text(evidence: list[Evidence], given: str) -> list[Evidence]:
    """Move `evidence` from the cleaned premise to the premise as it was `given`."""
    if all(given[each.start : each.end] == each.text for each in evidence):
        return evidence
    words = [(word.span(), size) for word in re.finditer(r"\S+", given) if (size := _size(word[0]))]
    starts = list(accumulate((size + 1 for _, size in words), initial=0))

    def moved(sentence: Evidence) -> Evidence:
        (start, _), _ = words[bisect_right(starts, sentence.start) - 1]
        (_, end), _ = words[bisect_right(starts, sentence.end - 1) - 1]
        return replace(sentence, text=given[start:end], start=start, end=end)

    return list(map(moved, evidence))


def _size(word: str) -> int:
    return len(word if word.isascii() else clean_text(word))
