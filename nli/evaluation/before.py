"""A fine-tuned model beside the model that it started from, scored on the same task."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nli.corpus.label_match import LabelMatch, meaning
from nli.corpus.labels import ENTAILMENT, NON_ENTAILMENT, can_score, fold
from nli.evaluation.scores import scores


def can_compare(match: LabelMatch) -> bool:
    """Whether the start can be scored on pairs that have the new labels."""
    return all(match.rows) or all(can_score(label, match.old) for label in match.new)


def before_and_after(
    match: LabelMatch, gold: Sequence[str], before: np.ndarray, after: np.ndarray
) -> dict[str, float]:
    """The metrics to add to a split's, from the probabilities of the start and of the new model.

    If the start cannot tell two labels apart, both models are scored on the easier two-way task.
    """
    if not match.shares_rows:
        return {"accuracy_before": scores(gold, before, match.old_as_new())["accuracy"]}
    meant, old, new = (
        [fold(meaning(label), (ENTAILMENT, NON_ENTAILMENT)) for label in labels]
        for labels in (gold, match.old, match.new)
    )
    return {
        "two_way_accuracy": scores(meant, after, new)["accuracy"],
        "two_way_accuracy_before": scores(meant, before, old)["accuracy"],
    }


def comparison(metrics: dict[str, Any]) -> str:
    """The clause that follows a split's accuracy. It is empty if the start has no score."""
    if "accuracy_before" in metrics:
        return f", from {metrics['accuracy_before']:.1%} before fine-tuning"
    if "two_way_accuracy" in metrics:
        return (
            f"; as entailment or not, it has {metrics['two_way_accuracy']:.1%}, "
            f"from {metrics['two_way_accuracy_before']:.1%} before fine-tuning"
        )
    return ""


def warning_if_worse(dev: Sequence[dict[str, Any]], start: str) -> str | None:
    """A warning if the new model gets fewer of the dev splits' pairs right than its start did."""
    for key, task in ("accuracy", ""), ("two_way_accuracy", ", as entailment or not"):
        if scored := [split for split in dev if f"{key}_before" in split]:
            pairs = sum(split["pairs"] for split in scored)
            after, before = (
                sum(round(split[name] * split["pairs"]) for split in scored) / pairs
                for name in (key, f"{key}_before")
            )
            if after < before:
                return (
                    f"Warning: the saved model is worse on dev than its start{task}: {after:.1%} "
                    f"against {before:.1%}. Use {start} itself, or train on more pairs."
                )
    return None
