"""Scores from gold and predicted labels."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from nli.corpus.labels import fold, label_set

BINS = 15  # of confidence, for the calibration error


def scores(
    gold: Sequence[str], probabilities: np.ndarray, model_labels: Sequence[str]
) -> dict[str, Any]:
    """If either side is two-way, the other is folded to match. An absent label has no F1."""
    labels = label_set({*model_labels, *gold})
    truth, column = numbered(gold, labels), numbered(model_labels, labels)
    predicted = column[probabilities.argmax(1)]
    counts = np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, (truth, predicted), 1)
    confidence = (probabilities * (column == predicted[:, None])).sum(1)
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    mentions = counts.sum(0) + counts.sum(1)
    rows = (dict(zip(labels, row, strict=True)) for row in counts.tolist())
    return accuracy(truth == predicted) | {
        "f1": {
            label: float(2 * counts[i, i] / mentions[i])
            for i, label in enumerate(labels)
            if mentions[i]
        },
        "calibration_error": float(
            np.abs(np.bincount(bins, confidence - (truth == predicted))).sum() / len(gold)
        ),
        "confusion": dict(zip(labels, rows, strict=True)),
    }


def is_right(
    gold: Sequence[str], predicted: Sequence[str], model_labels: Sequence[str]
) -> np.ndarray:
    labels = label_set({*model_labels, *gold})
    return np.equal(numbered(gold, labels), numbered(predicted, labels))


def numbered(found: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Each one's place among `labels`, once it is folded to them."""
    places = {label: labels.index(fold(label, labels)) for label in set(found)}
    return np.array([places[label] for label in found], int)


def accuracy(right: np.ndarray) -> dict[str, Any]:
    """With Wilson's interval, at 95%. SciPy has it too, and takes a second to import."""
    share, pairs = float(right.mean()), len(right)
    pull = NormalDist().inv_cdf(0.975) ** 2 / pairs
    half = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    low, high = ((share + pull / 2 + sign * half) / (1 + pull) for sign in (-1, 1))
    interval = {"accuracy_low": max(low, 0.0), "accuracy_high": min(high, 1.0)}
    return {"accuracy": share, **interval, "pairs": pairs}
