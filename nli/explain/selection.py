"""Which of a file's pairs to explain."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from nli.corpus.labelling import Labelling
from nli.corpus.labels import LABELS, NON_ENTAILMENT, fold
from nli.explain.explanation import Explanation, check_explainable, explain
from nli.predict.jobs import predictions
from nli.predict.predictor import Pair, Predictor
from nli.predict.source import Source, Survey


class Selection(NamedTuple):
    title: str
    explanations: list[Explanation]


def select(
    predictor: Predictor, source: Source, survey: Survey, labelling: Labelling, most: int
) -> Selection:
    """The most confident errors if there are labels, and otherwise the first pairs."""
    check_explainable(predictor)
    if survey.labelled:
        count = 0

        def errors() -> Iterator[tuple[float, Pair]]:
            nonlocal count
            for pair, found in predictions(predictor, source.labelled(labelling), survey.labelled):
                both = str(pair.gold_label), found.label
                labels = both if NON_ENTAILMENT in both else LABELS
                if fold(both[0], labels) != fold(both[1], labels):
                    count += 1
                    yield found.probabilities[found.label], pair

        pairs = [pair for _, pair in heapq.nlargest(most, errors(), key=lambda error: error[0])]
        title = f"{count:,} of {survey.labelled:,} labelled pairs are errors"
        title += f". The {len(pairs):,} most confident" * bool(pairs)
    else:
        pairs = list(islice(source.pairs(), most))
        title = f"The first {len(pairs):,} of {survey.pairs:,} pairs" * (len(pairs) < survey.pairs)
    numbered = not isinstance(source.content, tuple)
    explanations = []
    for pair, found in zip(pairs, explain(predictor, pairs), strict=True):
        row = pair.record.row if numbered and pair.record else None
        explanations.append(replace(found, row=row, gold_label=pair.gold_label))
    return Selection(title, explanations)
