"""Scores from gold and predicted labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nli.corpus.labels import fold, label_set


def scores(outcomes: Mapping[tuple[str, str], int], model_labels: Sequence[str]) -> dict[str, Any]:
    """From counts of (gold, predicted). If either side is two-way, the other is folded to match.

    The interval is Wilson's, at 95%. A label that never occurs has no F1.
    """
    from scipy.stats import binomtest  # slow to import

    labels = label_set({*model_labels, *(gold for gold, _ in outcomes)})
    counts = np.zeros((len(labels), len(labels)), int)
    for outcome, count in outcomes.items():
        counts[tuple(labels.index(fold(label, labels)) for label in outcome)] += count
    right, total = int(counts.trace()), int(counts.sum())
    interval = binomtest(right, total).proportion_ci(0.95, "wilson")
    mentions = counts.sum(0) + counts.sum(1)
    rows = (dict(zip(labels, row, strict=True)) for row in counts.tolist())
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
        "confusion": dict(zip(labels, rows, strict=True)),
    }
