"""Scores from gold and predicted labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from nli.corpus.labels import fold


def confusion(outcomes: Mapping[tuple[str, str], int], labels: Sequence[str]) -> np.ndarray:
    """From counts of (gold, predicted): a row for each gold label, a column for each predicted."""
    counts = np.zeros((len(labels), len(labels)), int)
    for outcome, count in outcomes.items():
        counts[tuple(labels.index(fold(label, labels)) for label in outcome)] += count
    return counts


def scores(counts: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """Accuracy with its 95% Wilson interval, and the F1 of each label that occurs at all."""
    right, total = int(counts.trace()), int(counts.sum())
    interval = binomtest(right, total).proportion_ci(0.95, "wilson")
    mentions = counts.sum(0) + counts.sum(1)
    return {
        "accuracy": right / total,
        "accuracy_low": float(interval.low),
        "accuracy_high": float(interval.high),
        "f1": {
            label: float(2 * counts[i, i] / mentions[i])
            for i, label in enumerate(labels)
            if mentions[i]
        },
        "pairs": total,
    }
