"""How files write their labels."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from nli.corpus.labels import (
    NLI_LABELS,
    SPELLINGS,
    TELLING,
    VERDICTS,
    LabelMap,
    label_key,
    mapped,
    plain,
)
from nli.errors import InputError

# The annotators agreed on no label, or gave none, or it is withheld.
UNLABELLED = ("", "-", "'-", "na", "n/a", "#n/a", "<na>", "nan", "null", "hidden")
NUMBER = re.compile(r"[+-]?[0-9]{1,9}([.,][0-9]*)?(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
PLACEHOLDER = re.compile(r"(label_)?[0-9]+", re.IGNORECASE)  # a name that says nothing
MOST_LABELS = 100
RARE = 10  # times rarer than the label that it resembles
LIST_THEM = "If it is a class of its own, list all your labels in data.labels."


def looks_like_label(cell: str) -> bool:
    is_word = plain(cell) in SPELLINGS or plain(cell) in VERDICTS
    return is_word or cell.strip() in ("-", "-1", "0", "1", "2", "3")


class Labelling:
    """Reads the labels of one corpus. What they mean is settled only when all have been seen.

    `order` names the numbers of a file that does not name them itself, and `label_map` says what
    the file's own label words mean.
    """

    def __init__(
        self, order: Sequence[str] | None = None, label_map: LabelMap | None = None
    ) -> None:
        self.order, self.used_order, self.label_map = order, False, label_map or {}
        self.counts: Counter[str] = Counter()
        self.places: dict[str, str] = {}  # where each label first stands
        self.unnamed: dict[int, str] = {}  # an example of each number that has no name

    def read(self, fields: dict[str, Any], place: str) -> str | None:
        """The label as it is written, its number's name, or what the label map makes of it."""
        text = _text(fields.get("label"), place)
        if NUMBER.fullmatch(text):
            text = _text(self._name(float(text.replace(",", ".")), fields, place), place)
        text = mapped(text, self.label_map)
        if text.lower() in UNLABELLED:
            return None
        self.counts[text] += 1
        is_new = self.places.setdefault(text, place) == place
        if is_new and len(set(map(label_key, self.places))) > MOST_LABELS:
            raise InputError(
                f"{place}: there are more than {MOST_LABELS} different labels. "
                "Check which column is read, and name it with --column label=... or data.columns."
            )
        return text

    def _name(self, number: float, fields: dict[str, Any], place: str) -> Any:
        if f"{number:g}" in self.label_map:
            return f"{number:g}"
        if number == -1:
            return None
        if number < 0 or not number.is_integer():
            raise InputError(f"{place}: the label is {number:g}. Write a class's name or number.")
        index, own = int(number), fields.get("label_names")
        name = _text(fields.get("label_text"), place)
        if name.lower() not in UNLABELLED and not PLACEHOLDER.fullmatch(name):
            return name
        if not own or all(map(PLACEHOLDER.fullmatch, own)):
            own, self.used_order = self.order, bool(self.order)
        if not own:
            pair = " / ".join(repr(str(fields.get(x))[:60]) for x in ("premise", "hypothesis"))
            self.unnamed.setdefault(index, f"{place}: {pair}")
            return None
        if index >= len(own):
            raise InputError(
                f"{place}: the label is {index}, and only 0 to {len(own) - 1} have names "
                f"({', '.join(own)[:80]}). List all, in order, in --labels or data.labels."
            )
        return own[index]

    def settle(self, known: Sequence[str] | None = None) -> dict[str, str]:
        """What each label read means: to a model with the `known` labels, or to a new one."""
        if self.unnamed:
            examples = "".join(f"\n  {k} in {self.unnamed[k]}" for k in sorted(self.unnamed)[:10])
            raise InputError(
                f"The labels are numbers, and nothing says what they mean.{examples}\nList the "
                "names of 0, 1 and so on in --labels or data.labels, such as no,yes. "
                "`huggingface` stands for entailment,neutral,contradiction."
            )
        if known is None and not self._are_nli():
            return self._own_classes()
        own = known is not None and not NLI_LABELS.issuperset(known)
        meanings = (
            {label_key(label): label for label in known or ()} if own else SPELLINGS | VERDICTS
        )
        for text, place in self.places.items():
            if label_key(text) not in meanings:
                labels = list(dict.fromkeys(meanings.values()))
                remedy = f"Or say what it means, as in --label-map {f'{text[:40]}={labels[0]}'!r}."
                if known is None:
                    remedy = f"Or say what it means in data.label_map. {LIST_THEM}"
                raise InputError(
                    f"{place}: unknown label {text[:40]!r}. Write one of {', '.join(labels)}, "
                    f"or - for a pair without one. {remedy}"
                )
        return {text: meanings[label_key(text)] for text in self.places}

    def _listed(self, key: str) -> bool:
        return key in (label_key(label) for label in self.order or ())

    def _are_nli(self) -> bool:
        keys = set(map(label_key, self.counts))
        others = keys - SPELLINGS.keys()
        return not others or (bool(keys & TELLING.keys()) and not all(map(self._listed, others)))

    def _own_classes(self) -> dict[str, str]:
        """Each takes its commonest spelling."""
        names: dict[str, str] = {}
        totals: Counter[str] = Counter()
        for text, count in self.counts.most_common():
            names.setdefault(label_key(text), text)
            totals[label_key(text)] += count
        for rare, count in totals.items():
            for common, more in totals.items():
                few = more >= RARE * count or count == 1 < more - 1
                if few and _is_typo(rare, common) and not self._listed(rare):
                    raise InputError(
                        f"{self.places[names[rare]]}: the label {names[rare]!r} ({count:,} in all) "
                        f"looks like a typo of {names[common]!r} ({more:,}). Mend it. {LIST_THEM}"
                    )
        return {text: names[label_key(text)] for text in self.counts}


def _text(value: Any, place: str) -> str:
    if isinstance(value, dict | list | bytes):
        raise InputError(f"{place}: the label is {repr(value)[:40]}. Write it as plain text.")
    return "" if value is None else " ".join(str(value).split())


def _is_typo(one: str, other: str) -> bool:
    longest = max(len(one), len(other))
    if longest < 2 or abs(len(one) - len(other)) > 1 or re.search(r"\d", other):
        return False
    same = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return longest - same <= 1 + (longest >= 8)
