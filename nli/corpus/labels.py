"""The labels, in the order of a model's outputs, and how people spell them."""

import re
from collections.abc import Collection, Mapping, Sequence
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
# Fact-checking corpora have these words. A model with NLI's labels can be scored on them, but a
# model that is trained on them keeps them as its own classes.
VERDICTS = {
    "supported": ENTAILMENT,
    "refuted": CONTRADICTION,
    **dict.fromkeys(["notsupported", "unsupported", "partiallysupported"], NON_ENTAILMENT),
}
LabelMap = Mapping[str, str]  # from a file's or a model's own label word to what it means


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or separators."""
    return re.sub(r"[\W_]", "", name).lower()


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """The same key for `Not_a duplicate` and `not-a-duplicate`, but not for `a` and `a-`."""
    text = " ".join(label.lower().split())
    return re.sub(r"(?<=\w)[\s_-]+(?=[^\W\d])|\.$|[\u00ad\u200b]", "", text)


def nli_label(label: str) -> str | None:
    """The NLI label that this word is a known spelling of, if it is one."""
    return SPELLINGS.get(label_key(label)) or VERDICTS.get(label_key(label))


def mapped(label: str, label_map: LabelMap) -> str:
    """What the map says that a label means, in any spelling of it, or else the label itself."""
    meanings = (ours for theirs, ours in label_map.items() if label_key(theirs) == label_key(label))
    return next(meanings, label)


def combined(first: LabelMap, second: LabelMap) -> LabelMap:
    """Both label maps as one. Where they have the same label, the first decides."""
    return {**first, **{theirs: ours for theirs, ours in second.items() if theirs not in first}}


def mapped_outputs(labels: Sequence[str], label_map: LabelMap) -> list[str]:
    """A model's labels under a label map, with NLI's labels in their standard spelling.

    A model that has NLI's labels keeps them, so that `neutral=non-entailment` changes only a file.
    """
    own = [mapped(label, label_map) for label in labels]
    for words in labels, own:
        standard = [nli_label(word) for word in words]
        if None not in standard and len(set(standard)) == len(standard):
            return list(map(str, standard))
    return own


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
