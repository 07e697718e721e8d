"""Scoring a model on labelled pairs: the work of `nli evaluate` and `Predictor.evaluate`."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from nli.errors import InputError
from nli.evaluation.scores import accuracy, is_right, scores
from nli.inference.runner import Runner
from nli.inference.source import PairSource

MAX_GROUPS = 1000


def score(runner: Runner, source: PairSource, by: Sequence[str] = ()) -> dict[str, Any]:
    """Predict the labelled pairs, and return their accuracy, F1, calibration and confusion matrix.

    Args:
        runner: The loaded model.
        source: The pairs. Those without a label are only counted.
        by: Columns to group the pairs by. Each of their values gets an accuracy of its own.
    """
    groups = {column: _groups(source, column) for column in by}
    gold, flat_probabilities, faults = [], array("f"), Counter[str]()
    for pair, prediction in runner.with_progress(source.labelled(), source.labelled_size):
        gold.append(str(pair.gold_label))
        flat_probabilities.extend(prediction.probabilities.values())
        if fault := prediction.translation.get("fault"):
            faults[fault] += 1
    labels = runner.model.labels
    probabilities = np.array(flat_probabilities).reshape(len(gold), -1)
    result = {"model": runner.model.name} | scores(gold, probabilities, labels)
    result["unlabelled"] = source.size - source.labelled_size
    if flagged := source.language_check.not_english:
        result["not_english"] = len(flagged)
    if runner.translator:
        result["translation_faults"] = faults
    if groups:
        correct = is_right(gold, [labels[k] for k in probabilities.argmax(1)], labels)
        result["by"] = {
            column: {value: accuracy(correct[rows]) for value, rows in members.items()}
            for column, members in groups.items()
        }
    return result


def _groups(source: PairSource, column: str) -> dict[str, list[int]]:
    """For each value in a column, commonest first, return the labelled pairs that have it."""
    members = defaultdict(list)
    for index, pair in enumerate(source.labelled()):
        value = pair.values.get(column)
        members["" if value is None else str(value).strip()].append(index)
        if len(members) > MAX_GROUPS:
            raise InputError(
                f"{pair.place}: {column!r} has more than {MAX_GROUPS:,} different values. "
                "Group by a column that has fewer."
            )
    return dict(sorted(members.items(), key=lambda group: -len(group[1])))
