"""Accuracy, F1, calibration error and the confusion matrix, from gold and predicted labels.

NLI data and models have either three labels (entailment, neutral and contradiction) or two
(entailment and non-entailment). If one side has two and the other three, neutral and
contradiction are both counted as non-entailment.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from nli.corpus.labels import collapse_label, label_set

CALIBRATION_BINS = 15  # confidences from 0 to 1 are grouped into this many bins of equal width


def scores(
    gold: Sequence[str], probabilities: np.ndarray, model_labels: Sequence[str]
) -> dict[str, Any]:
    """Return every score of a model's predictions on some labelled pairs.

    Args:
        gold: The correct label of each pair.
        probabilities: The model's output, of shape [pairs, model labels].
        model_labels: The label that each column of `probabilities` stands for.

    Returns:
        A dict with `accuracy`, `accuracy_low`, `accuracy_high` (its 95% confidence interval),
        `pairs`, and these:

        - `f1`: the F1 score by label. A label that is never gold and never predicted is left out.
        - `calibration_error`: the expected calibration error.
        - `confusion`: the number of pairs, by gold label and then by predicted label.
    """
    labels = label_set({*model_labels, *gold})
    gold_indices = label_indices(gold, labels)
    label_of_column = label_indices(model_labels, labels)
    predicted_indices = label_of_column[probabilities.argmax(1)]
    is_correct = gold_indices == predicted_indices

    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (gold_indices, predicted_indices), 1)
    # Two columns may stand for the predicted label, if both count as non-entailment.
    confidence = (probabilities * (label_of_column == predicted_indices[:, None])).sum(1)

    return accuracy(is_correct) | {
        "f1": _f1_by_label(confusion, labels),
        "calibration_error": _calibration_error(confidence, is_correct),
        "confusion": {
            gold_label: dict(zip(labels, counts, strict=True))
            for gold_label, counts in zip(labels, confusion.tolist(), strict=True)
        },
    }


def is_right(
    gold: Sequence[str], predicted: Sequence[str], model_labels: Sequence[str]
) -> np.ndarray:
    """Return a boolean array that says whether each prediction is correct.

    Args:
        gold: The correct label of each pair.
        predicted: The predicted label of each pair.
        model_labels: All the labels that the model can predict. They show whether the model has
            two NLI labels or three.
    """
    labels = label_set({*model_labels, *gold})
    return np.equal(label_indices(gold, labels), label_indices(predicted, labels))


def label_indices(values: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Return the index in `labels` of each label in `values`.

    If `labels` are the two-way ones, neutral and contradiction get the index of non-entailment.
    """
    indices = {label: labels.index(collapse_label(label, labels)) for label in set(values)}
    return np.array([indices[label] for label in values], int)


def accuracy(is_correct: np.ndarray) -> dict[str, Any]:
    """Return the accuracy with its 95% confidence interval, which is the Wilson score interval.

    Args:
        is_correct: A boolean for each pair, which says whether it was predicted correctly.

    Returns:
        A dict with `accuracy`, the interval's ends `accuracy_low` and `accuracy_high`, and the
        number of `pairs`.
    """
    proportion, pair_count = float(is_correct.mean()), len(is_correct)
    # This is z² / n in the usual statement of Wilson's formula.
    correction = NormalDist().inv_cdf(0.975) ** 2 / pair_count
    centre = proportion + correction / 2
    half_width = (correction * proportion * (1 - proportion) + correction**2 / 4) ** 0.5
    return {
        "accuracy": proportion,
        "accuracy_low": max((centre - half_width) / (1 + correction), 0.0),
        "accuracy_high": min((centre + half_width) / (1 + correction), 1.0),
        "pairs": pair_count,
    }


def _f1_by_label(confusion: np.ndarray, labels: Sequence[str]) -> dict[str, float]:
    """Return the F1 score of each label that occurs in the confusion matrix."""
    times_predicted_or_gold = confusion.sum(0) + confusion.sum(1)
    return {
        label: float(2 * confusion[index, index] / times_predicted_or_gold[index])
        for index, label in enumerate(labels)
        if times_predicted_or_gold[index]
    }


def _calibration_error(confidence: np.ndarray, is_correct: np.ndarray) -> float:
    """Return the bins' gaps between confidence and accuracy, as a mean weighted by bin size."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    summed_gaps = np.bincount(bins, weights=confidence - is_correct)
    return float(np.abs(summed_gaps).sum() / len(confidence))
