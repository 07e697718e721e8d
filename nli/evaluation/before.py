"""Comparing a fine-tuned model with the starting model, which is the one that was fine-tuned."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nli.corpus.label_match import LabelMatch, label_meaning
from nli.corpus.labels import ENTAILMENT, NON_ENTAILMENT, can_score, collapse_label
from nli.evaluation.scores import scores


def can_compare(match: LabelMatch) -> bool:
    """Whether the starting model, whose labels are `match.old`, can be scored on `match.new`."""
    return all(match.rows) or all(can_score(label, match.old) for label in match.new)


def before_and_after(
    match: LabelMatch, gold: Sequence[str], before: np.ndarray, after: np.ndarray
) -> dict[str, float]:
    """Return the starting model's accuracy on a split, to add to that split's metrics.

    If the starting model cannot tell two of the new labels apart, both models are scored on the
    easier task of entailment against non-entailment.

    Args:
        match: How the starting model's labels correspond to those of the new model.
        gold: Each pair's gold label.
        before: [pairs, old labels] The starting model's probabilities.
        after: [pairs, new labels] The new model's probabilities.
    """
    if not match.shares_rows:
        return {"accuracy_before": scores(gold, before, match.old_as_new())["accuracy"]}
    two_way_gold, old, new = (
        [collapse_label(label_meaning(label), (ENTAILMENT, NON_ENTAILMENT)) for label in labels]
        for labels in (gold, match.old, match.new)
    )
    return {
        "two_way_accuracy": scores(two_way_gold, after, new)["accuracy"],
        "two_way_accuracy_before": scores(two_way_gold, before, old)["accuracy"],
    }


def comparison(metrics: dict[str, Any]) -> str:
    """Return a phrase with the accuracy before fine-tuning, or "" if `metrics` lacks it."""
    if "accuracy_before" in metrics:
        return f", from {metrics['accuracy_before']:.1%} before fine-tuning"
    if "two_way_accuracy" in metrics:
        return (
            f"; as entailment or not, it has {metrics['two_way_accuracy']:.1%}, "
            f"from {metrics['two_way_accuracy_before']:.1%} before fine-tuning"
        )
    return ""


def warning_if_worse(dev: Sequence[dict[str, Any]], start: str) -> str | None:
    """Return a warning if `dev`'s metrics are worse than those of the starting model `start`."""
    for key, task in ("accuracy", ""), ("two_way_accuracy", ", as entailment or not"):
        if scored := [split for split in dev if f"{key}_before" in split]:
            pairs = sum(split["pairs"] for split in scored)
            after, before = (
                sum(round(split[name] * split["pairs"]) for split in scored) / pairs
                for name in (key, f"{key}_before")
            )
            if after < before:
                return (
                    f"Warning: the saved model is worse on dev than its starting model{task}: "
                    f"{after:.2%} against {before:.2%}. "
                    f"Use {start} itself, or train on more pairs."
                )
    return None
