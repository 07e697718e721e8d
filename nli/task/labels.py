"""The labels, in the order of a model's outputs, and how people spell them."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = LABELS
NON_ENTAILMENT = "non-entailment"  # neutral or contradiction, in a corpus that has two labels
NLI_LABELS = {*LABELS, NON_ENTAILMENT}
# These tell that a corpus is NLI. The shorter ones could be anybody's classes.
TELLING = {
    **dict.fromkeys([ENTAILMENT, "entails", "entailed"], ENTAILMENT),
    **dict.fromkeys([CONTRADICTION, "contradictory", "contradicts"], CONTRADICTION),
    **dict.fromkeys(["nonentailment", "notentailment", "notentailed"], NON_ENTAILMENT),
}
SPELLINGS = {
    **TELLING,
    **dict.fromkeys(["e", "supports"], ENTAILMENT),
    **dict.fromkeys([NEUTRAL, "n", "notenoughinfo", "nei"], NEUTRAL),
    **dict.fromkeys(["c", "refutes"], CONTRADICTION),
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or separators."""
    return re.sub(r"[\W_]", "", name).lower()


def label_set(found: Collection[str]) -> Sequence[str]:
    """The labels to train or score with, where these occur."""
    if not NLI_LABELS.issuperset(found):
        return sorted(set(found))
    if NON_ENTAILMENT in found:
        return ENTAILMENT, NON_ENTAILMENT
    present = tuple(label for label in LABELS if label in found)
    return present if len(present) > 1 else LABELS


def mixed_label_set(own: Collection[str], added: Collection[str]) -> Sequence[str]:
    """Added pairs bring their labels, but a two-way one among them changes nothing."""
    return label_set({*own, *(label for label in added if label != NON_ENTAILMENT)})


def fold(label: str, labels: Collection[str]) -> str:
    """`label` as one of `labels`."""
    two_way = NON_ENTAILMENT in labels and label not in labels
    return NON_ENTAILMENT if two_way and label in LABELS[1:] else label


def can_score(label: str, labels: Collection[str]) -> bool:
    """Whether a model with these outputs can be scored on a pair with this gold label."""
    return label in labels or NLI_LABELS.issuperset([label, *labels])


def answer(labels: Sequence[str], probabilities: Sequence[float]) -> tuple[str, dict[str, float]]:
    """The likeliest label, and each one's probability."""
    by_label = dict(zip(labels, probabilities, strict=True))
    return max(by_label, key=by_label.__getitem__), by_label
