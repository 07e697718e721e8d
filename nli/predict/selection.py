"""Which of a file's pairs to explain."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from nli.core.progress import progress_bar
from nli.corpus.labels import fold, label_set
from nli.explain.explanation import Selection, check_explainable
from nli.explain.faithfulness import faithfulness
from nli.predict.jobs import predictions
from nli.predict.predictor import Pair, Predictor
from nli.predict.source import Source, named_values


def select(predictor: Predictor, source: Source, most: int) -> Selection:
    """The most confident errors if there are labels, and otherwise the first pairs."""
    check_explainable(predictor.description)
    if source.labelled_size:
        count = 0

        def errors() -> Iterator[tuple[float, Pair]]:
            nonlocal count
            for pair, found in predictions(predictor, source.labelled(), source.labelled_size):
                gold = str(pair.gold_label)
                labels = label_set({*found.probabilities, gold})
                if fold(gold, labels) != fold(found.label, labels):
                    count += 1
                    yield found.probabilities[found.label], pair

        pairs = [pair for _, pair in heapq.nlargest(most, errors(), key=lambda error: error[0])]
        title = f"{count:,} of {source.labelled_size:,} labelled pairs are errors"
        title += f". The {len(pairs):,} most confident" * bool(pairs)
    else:
        pairs = list(islice(source.pairs(), most))
        title = f"The first {len(pairs):,} of {source.size:,} pairs" * (len(pairs) < source.size)
    explanations = []
    for pair, found in zip(pairs, predictor.explanations(pairs), strict=True):
        row = (pair.record and pair.record.row.number) or None
        explanations.append(replace(found, row=row, gold_label=pair.gold_label))
    return Selection(title, explanations)


def measure_faithfulness(
    predictor: Predictor, source: Source, size: int, seed: int
) -> dict[str, Any]:
    """On a seeded sample. The shortened texts are parsed again, like any others."""
    chosen = set(np.random.default_rng(seed).permutation(source.size)[:size])
    pairs = [pair for k, pair in enumerate(source.pairs()) if k in chosen]
    explained = progress_bar("Explaining", iterable=predictor.explanations(pairs), total=len(pairs))
    highlights = [pair.record and named_values(pair.record).get("highlights") for pair in pairs]
    return faithfulness(
        list(explained), highlights, lambda x: [y.probabilities for y in predictor.predict(x)], seed
    )
