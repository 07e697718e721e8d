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
from nli.inference.verify.settings import THRESHOLD

MAX_GROUPS = 1000
Groups = dict[str, dict[str, list[int]]]  # For each column, the labelled rows of each value.


def score(
    runner: Runner, source: PairSource, by: Sequence[str] = (), threshold: float = THRESHOLD
) -> dict[str, Any]:
    """Predict the labelled pairs, and return their accuracy, F1, calibration and confusion matrix.

    Documents and claims are verified instead, and get the scores of `grounding.py`.

    Args:
        runner: The loaded model.
        source: The pairs. Those without a label are only counted.
        by: Columns to group the pairs by. Each of their values gets an accuracy of its own.
        threshold: The lowest support at which a claim counts as supported.
    """
    groups = {column: groups_of(source, column) for column in by}
    result: dict[str, Any] = {"model": runner.model.name}
    if source.has_documents:
        from nli.evaluation.grounding import grounding_scores, verify_rows

        verdicts = verify_rows(runner, threshold, source, labelled_only=True)
        result |= {"threshold": threshold} | grounding_scores(verdicts, groups)
    else:
        result |= _pair_scores(runner, source, groups)
    result["unlabelled"] = source.size - source.labelled_size
    if flagged := source.language_check.not_english:
        result["not_english"] = len(flagged)
    return result


def accuracy_by(is_correct: np.ndarray, groups: Groups) -> dict[str, Any]:
    """Return each of the `groups`' accuracy under the key "by", or nothing if there are none."""
    by = {
        column: {value: accuracy(is_correct[rows]) for value, rows in members.items()}
        for column, members in groups.items()
    }
    return {"by": by} if by else {}


def _pair_scores(runner: Runner, source: PairSource, groups: Groups) -> dict[str, Any]:
    gold, flat_probabilities, faults = [], array("f"), Counter[str]()
    for pair, prediction in runner.with_progress(source.labelled(), source.labelled_size):
        gold.append(str(pair.gold_label))
        flat_probabilities.extend(prediction.probabilities.values())
        if fault := prediction.translation.get("fault"):
            faults[fault] += 1
    labels = runner.model.labels
    probabilities = np.array(flat_probabilities).reshape(len(gold), -1)
    result = scores(gold, probabilities, labels)
    if runner.translator:
        result["translation_faults"] = faults
    correct = is_right(gold, [labels[k] for k in probabilities.argmax(1)], labels)
    return result | accuracy_by(correct, groups)


def groups_of(source: PairSource, column: str) -> dict[str, list[int]]:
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
