"""The NLI labels, the ways in which people spell them, and conversions between sets of labels.

Three-way NLI has the labels entailment, neutral and contradiction. Two-way NLI merges the last two
into non-entailment. A corpus or a model may also have classes of its own, such as yes and no.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

LABELS = ("entailment", "neutral", "contradiction")  # In the order of a model's outputs.
ENTAILMENT, NEUTRAL, CONTRADICTION = LABELS
NON_ENTAILMENT = "non-entailment"
NLI_LABELS = {*LABELS, NON_ENTAILMENT}

# The next three tables map a spelling, normalised by `label_key`, to the NLI label that it means.
# A corpus that uses any of these spellings is certainly an NLI corpus.
UNAMBIGUOUS_SPELLINGS = {
    **dict.fromkeys([ENTAILMENT, "entails", "entailed"], ENTAILMENT),
    **dict.fromkeys([CONTRADICTION, "contradictory", "contradicts"], CONTRADICTION),
    **dict.fromkeys(["nonentailment", "notentailment", "notentailed"], NON_ENTAILMENT),
}
# All spellings, including those such as `n` and `neutral` that another task could use as well.
SPELLINGS = {
    **UNAMBIGUOUS_SPELLINGS,
    **dict.fromkeys(["e", "supports"], ENTAILMENT),
    **dict.fromkeys([NEUTRAL, "n", "notenoughinfo", "nei"], NEUTRAL),
    **dict.fromkeys(["c", "refutes"], CONTRADICTION),
}
# The labels of fact-checking corpora. A model with NLI labels can be scored on them, but a model
# that is trained on them keeps them as its own classes.
FACT_CHECKING_SPELLINGS = {
    "supported": ENTAILMENT,
    "refuted": CONTRADICTION,
    **dict.fromkeys(["notsupported", "unsupported", "partiallysupported"], NON_ENTAILMENT),
}
# Maps a label as a file or a model writes it to what it means, such as {"yes": "entailment"}.
# Users give one with `--label-map` or `data.label_map`.
LabelMap = Mapping[str, str]


@lru_cache(maxsize=4096)
def normalize_name(name: str) -> str:
    """Return `name` in lower case with only its letters and digits: `Gold Label` is `goldlabel`."""
    return re.sub(r"[\W_]", "", name).lower()


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Return a key that is equal for different spellings of `label`.

    The key ignores case, separators between words, a final full stop and invisible characters. So
    `Not_a duplicate` and `not-a-duplicate` have the same key, but the grades `a` and `a-` do not.
    """
    text = " ".join(label.lower().split())
    return re.sub(r"(?<=\w)[\s_-]+(?=[^\W\d])|\.$|[\u00ad\u200b]", "", text)


def nli_label(label: str) -> str | None:
    """Return the NLI label of which `label` is a known spelling, or None if there is none."""
    return SPELLINGS.get(label_key(label)) or FACT_CHECKING_SPELLINGS.get(label_key(label))


def apply_label_map(label: str, label_map: LabelMap) -> str:
    """Look `label` up in `label_map`, ignoring spelling. Return it unchanged if it is not there."""
    for written, meaning in label_map.items():
        if label_key(written) == label_key(label):
            return meaning
    return label


def merge_label_maps(first: LabelMap, second: LabelMap) -> LabelMap:
    """Merge two label maps. Where `first` and `second` have the same label, `first` wins."""
    additions = {written: meaning for written, meaning in second.items() if written not in first}
    return {**first, **additions}


def mapped_outputs(labels: Sequence[str], label_map: LabelMap) -> list[str]:
    """Return the names of a model's outputs after applying a label map.

    If the names are all distinct NLI labels, before or after the map is applied, they are returned
    in their standard spelling. A model that already has NLI labels ignores the map, so that an
    entry such as `neutral=non-entailment` changes only how a file's labels are read.

    Args:
        labels: The model's own names for its outputs, in order.
        label_map: What those names mean.
    """
    mapped_labels = [apply_label_map(label, label_map) for label in labels]
    for names in labels, mapped_labels:
        standard_names = [nli_label(name) for name in names]
        if None not in standard_names and len(set(standard_names)) == len(standard_names):
            return list(map(str, standard_names))
    return mapped_labels


def label_set(seen_labels: Collection[str]) -> Sequence[str]:
    """Return the ordered classes to train or score with, for data in which `seen_labels` occur.

    Classes that are not NLI's are sorted alphabetically. Data with any non-entailment label is
    two-way. Other NLI data gets the labels that occur in it, or all three if fewer than two do.
    """
    if not NLI_LABELS.issuperset(seen_labels):
        return sorted(set(seen_labels))
    if NON_ENTAILMENT in seen_labels:
        return ENTAILMENT, NON_ENTAILMENT
    present = tuple(label for label in LABELS if label in seen_labels)
    return present if len(present) > 1 else LABELS


def mixed_label_set(corpus_labels: Collection[str], added_labels: Collection[str]) -> Sequence[str]:
    """Return the ordered classes to train with when more pairs are added to a corpus.

    Args:
        corpus_labels: The labels that occur in the corpus's own training split.
        added_labels: The labels of the added pairs. They become classes too, except for
            non-entailment, so that added pairs cannot turn a three-way model into a two-way one.
    """
    return label_set({*corpus_labels, *(set(added_labels) - {NON_ENTAILMENT})})


def collapse_label(label: str, labels: Collection[str]) -> str:
    """Convert neutral or contradiction to non-entailment if the target classes are two-way.

    Args:
        label: The label to convert. In any other case it is returned unchanged.
        labels: The target classes.
    """
    is_merged = NON_ENTAILMENT in labels and label not in labels
    return NON_ENTAILMENT if is_merged and label in (NEUTRAL, CONTRADICTION) else label


def can_score(label: str, labels: Collection[str]) -> bool:
    """Return whether a model with the outputs `labels` can be scored on the gold label `label`."""
    return label in labels or NLI_LABELS.issuperset([label, *labels])


def best_label_and_probabilities(
    labels: Sequence[str], probabilities: Sequence[float]
) -> tuple[str, dict[str, float]]:
    """Return the most probable label, and a dictionary from each label to its probability.

    Args:
        labels: The names of a model's outputs.
        probabilities: The probability of each output, in the same order.
    """
    by_label = dict(zip(labels, probabilities, strict=True))
    return max(by_label, key=by_label.__getitem__), by_label
