"""The labels, in the order of a model's outputs."""

from collections.abc import Collection, Sequence

LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = LABELS
NON_ENTAILMENT = "non-entailment"  # neutral or contradiction, in a corpus that has two labels
NO_LABEL = -100  # in place of a label's index; cross_entropy ignores it


def label_set(found: Collection[str]) -> Sequence[str]:
    """The labels to train or score with, where these occur."""
    if NON_ENTAILMENT in found:
        return ENTAILMENT, NON_ENTAILMENT
    present = tuple(label for label in LABELS if label in found)
    return present if len(present) > 1 else LABELS


def fold(label: str, labels: Collection[str]) -> str:
    """`label` as one of `labels`."""
    return NON_ENTAILMENT if NON_ENTAILMENT in labels and label in LABELS[1:] else label
