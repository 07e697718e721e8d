"""Interprets the label column of a file, whether it holds words, abbreviations or numbers.

This takes two steps, because a label's meaning can depend on the others: `n` is neutral beside `e`
and `c`, but is a class of its own beside `y`. First `LabelReader.read` is called on every row, and
then `LabelReader.resolve_meanings` decides what each distinct label means.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from nli.corpus.labels import (
    FACT_CHECKING_SPELLINGS,
    NLI_LABELS,
    SPELLINGS,
    UNAMBIGUOUS_SPELLINGS,
    LabelMap,
    apply_label_map,
    label_key,
    normalize_name,
)
from nli.errors import InputError

# What files write when a pair has no gold label: its annotators disagreed, nobody labelled it, or
# the label is withheld. `'-` is a hyphen that was escaped for a spreadsheet.
NO_LABEL_MARKERS = ("", "-", "'-", "na", "n/a", "#n/a", "<na>", "nan", "null", "hidden")
# A number in the forms that spreadsheets write, such as 2, 2.0, 2,0 and 2E+00.
NUMBER = re.compile(r"[+-]?[0-9]{1,9}([.,][0-9]*)?(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
# A class name that says nothing about the class, such as `LABEL_0` or `0`.
PLACEHOLDER_NAME = re.compile(r"(label_)?[0-9]+", re.IGNORECASE)
MAX_DISTINCT_LABELS = 100
# A label is suspected to be a typo when a similar label is this many times as frequent.
TYPO_FREQUENCY_RATIO = 10
LIST_LABELS_ADVICE = "If it is a class of its own, list all your labels in data.labels."


def looks_like_label(cell: str) -> bool:
    """Return whether `cell` holds a known spelling of a label, a small class number or `-`."""
    is_label_word = (
        normalize_name(cell) in SPELLINGS or normalize_name(cell) in FACT_CHECKING_SPELLINGS
    )
    return is_label_word or cell.strip() in ("-", "-1", "0", "1", "2", "3")


class LabelReader:
    """Reads the labels of one corpus row by row, and then decides what they mean.

    Args:
        numbered_labels: The names of the classes 0, 1 and so on, from `--labels` or `data.labels`.
            They are used for a file whose labels are numbers and that does not name them itself.
        label_map: What the file's own label words mean.

    Attributes:
        used_numbered_labels: Whether `numbered_labels` was needed to name a numeric label.
        counts: How often each label has been read.
        places: The file and row in which each label first occurred.
    """

    def __init__(
        self, numbered_labels: Sequence[str] | None = None, label_map: LabelMap | None = None
    ) -> None:
        self.numbered_labels = numbered_labels
        self.label_map = label_map or {}
        self.used_numbered_labels = False
        self.counts: Counter[str] = Counter()
        self.places: dict[str, str] = {}
        # For each class number that has no name, an example pair to show in the error message.
        self._unnamed_examples: dict[int, str] = {}

    def read(self, fields: dict[str, Any], place: str) -> str | None:
        """Return one row's label, or None if the row has none.

        A number is replaced by its class name, and the label map is applied. Otherwise the label
        keeps the spelling that it has in the file.

        Args:
            fields: The row's values, as in `nli.corpus.records.Record.fields`.
            place: The row's file and number, for error messages.
        """
        label = _as_text(fields.get("label"), place)
        if NUMBER.fullmatch(label):
            number = float(label.replace(",", "."))
            label = _as_text(self._name_of_number(number, fields, place), place)
        label = apply_label_map(label, self.label_map)
        if label.lower() in NO_LABEL_MARKERS:
            return None
        self.counts[label] += 1
        is_first_occurrence = self.places.setdefault(label, place) == place
        if is_first_occurrence and len(set(map(label_key, self.places))) > MAX_DISTINCT_LABELS:
            raise InputError(
                f"{place}: there are more than {MAX_DISTINCT_LABELS} different labels, so the "
                "wrong column is probably being read. Name the right one with --column label=... "
                "or data.columns."
            )
        return label

    def resolve_meanings(self, model_labels: Sequence[str] | None = None) -> dict[str, str]:
        """Return a dictionary from each label that `read` has returned to the class that it means.

        Args:
            model_labels: The classes of the existing model that the pairs are for. With None, the
                pairs are for training a new model, and may define classes of their own.

        Raises:
            InputError: If a number has no name, a label is unknown, or a label looks like a typo.
        """
        self._check_numbers_are_named()
        if model_labels is None and not self._is_nli_corpus():
            return self._custom_classes()
        if model_labels is not None and not NLI_LABELS.issuperset(model_labels):
            class_by_key = {label_key(label): label for label in model_labels}
        else:
            class_by_key = SPELLINGS | FACT_CHECKING_SPELLINGS
        for label, place in self.places.items():
            if label_key(label) in class_by_key:
                continue
            classes = list(dict.fromkeys(class_by_key.values()))
            if model_labels is None:
                remedy = f"Or say what it means in data.label_map. {LIST_LABELS_ADVICE}"
            else:
                example = f"{label[:40]}={classes[0]}"
                remedy = f"Or say what it means, as in --label-map {example!r}."
            raise InputError(
                f"{place}: unknown label {label[:40]!r}. Write one of {', '.join(classes)}, "
                f"or - for a pair without a label. {remedy}"
            )
        return {label: class_by_key[label_key(label)] for label in self.places}

    def _name_of_number(self, number: float, fields: dict[str, Any], place: str) -> str | None:
        """Return the class name for a numeric label, or None if it has none.

        A number that the label map lists is returned as text, for the map to convert. Otherwise
        the name comes from the first of these that gives one: a column such as `label_text`, the
        file's metadata, and `numbered_labels`.
        """
        if f"{number:g}" in self.label_map:
            return f"{number:g}"
        if number == -1:  # Hugging Face datasets write -1 for a pair without a label.
            return None
        if number < 0 or not number.is_integer():
            raise InputError(
                f"{place}: the label is {number:g}. Write the name of a class, or its number as a "
                "whole number counted from 0."
            )
        name = _as_text(fields.get("label_text"), place)
        if name.lower() not in NO_LABEL_MARKERS and not PLACEHOLDER_NAME.fullmatch(name):
            return name
        index, class_names = int(number), fields.get("label_names")
        if not class_names or all(map(PLACEHOLDER_NAME.fullmatch, class_names)):
            class_names, self.used_numbered_labels = (
                self.numbered_labels,
                bool(self.numbered_labels),
            )
        if not class_names:
            passages = (repr(str(fields.get(side))[:60]) for side in ("premise", "hypothesis"))
            self._unnamed_examples.setdefault(index, f"{place}: {' / '.join(passages)}")
            return None
        if index >= len(class_names):
            raise InputError(
                f"{place}: the label is {index}, and only 0 to {len(class_names) - 1} have names "
                f"({', '.join(class_names)[:80]}). List the names of all classes, in order, in "
                "--labels or data.labels."
            )
        return class_names[index]

    def _check_numbers_are_named(self) -> None:
        if not self._unnamed_examples:
            return
        first_examples = sorted(self._unnamed_examples.items())[:10]
        lines = "".join(f"\n  {number} in {example}" for number, example in first_examples)
        raise InputError(
            f"The labels are numbers, and nothing says what they mean.{lines}\nList the "
            "names of 0, 1 and so on in --labels or data.labels, such as no,yes. "
            "`huggingface` stands for entailment,neutral,contradiction."
        )

    def _is_listed_by_user(self, key: str) -> bool:
        return any(label_key(label) == key for label in self.numbered_labels or ())

    def _is_nli_corpus(self) -> bool:
        """Return whether the labels are meant as NLI's, and not as classes of the user's own.

        They are if all are spellings of NLI labels. A single unambiguous spelling is enough too,
        so that the unknown labels beside it are reported, unless the user has listed them all.
        """
        keys = set(map(label_key, self.counts))
        unknown_keys = keys - SPELLINGS.keys()
        if not unknown_keys:
            return True
        has_nli_word = not keys.isdisjoint(UNAMBIGUOUS_SPELLINGS)
        return has_nli_word and not all(map(self._is_listed_by_user, unknown_keys))

    def _custom_classes(self) -> dict[str, str]:
        """Map each label to the most frequent spelling of its class, and refuse likely typos."""
        spelling_by_key: dict[str, str] = {}
        count_by_key: Counter[str] = Counter()
        for label, count in self.counts.most_common():
            spelling_by_key.setdefault(label_key(label), label)
            count_by_key[label_key(label)] += count
        for key, count in count_by_key.items():
            for other_key, other_count in count_by_key.items():
                is_much_rarer = other_count >= TYPO_FREQUENCY_RATIO * count or (
                    count == 1 and other_count > 2
                )
                if is_much_rarer and _is_typo(key, other_key) and not self._is_listed_by_user(key):
                    label, other_label = spelling_by_key[key], spelling_by_key[other_key]
                    raise InputError(
                        f"{self.places[label]}: the label {label!r} ({count:,} in all) looks like "
                        f"a typo of {other_label!r} ({other_count:,} in all). Correct it. "
                        f"{LIST_LABELS_ADVICE}"
                    )
        return {label: spelling_by_key[label_key(label)] for label in self.counts}


def _as_text(value: Any, place: str) -> str:
    if isinstance(value, dict | list | bytes):
        raise InputError(f"{place}: the label is {repr(value)[:40]}. Write it as plain text.")
    return "" if value is None else " ".join(str(value).split())


def _is_typo(rare: str, common: str) -> bool:
    """Return whether two labels differ in one character at most, or in two if they are long.

    Single letters and numbered labels such as `class 1` resemble each other by design, so they
    never count as typos.
    """
    length = max(len(rare), len(common))
    if length < 2 or abs(len(rare) - len(common)) > 1 or re.search(r"\d", common):
        return False
    matching_blocks = SequenceMatcher(None, rare, common).get_matching_blocks()
    differences = length - sum(block.size for block in matching_blocks)
    return differences <= (2 if length >= 8 else 1)
