"""How NLI files write their labels."""

import re
from collections.abc import Sequence

from nli.corpus.columns import plain
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, LABELS, NEUTRAL, NON_ENTAILMENT
from nli.errors import InputError

SPELLINGS = {
    **dict.fromkeys([ENTAILMENT, "entails"], ENTAILMENT),
    NEUTRAL: NEUTRAL,
    **dict.fromkeys([CONTRADICTION, "contradictory"], CONTRADICTION),
    **dict.fromkeys(["nonentailment", "notentailment"], NON_ENTAILMENT),
}
UNLABELLED = ("", "-", "-1", "-1.0")  # the annotators agreed on no label, or gave none
NUMBER = re.compile(r"([0-9]{1,9})(\.0+)?")
SET_ORDER = "Give the labels of 0, 1 and so on, in order, in data.labels or --labels."


def looks_like_label(cell: str) -> bool:
    return plain(cell) in SPELLINGS or cell.strip() in ("-", "-1", "0", "1", "2", "3")


class Labelling:
    """Reads the labels of one corpus. Numbers follow the file's own order, `order`, or LABELS."""

    def __init__(self, order: Sequence[str] | None = None) -> None:
        self.order = order
        self.guessed: dict[int, str] = {}  # each number read by LABELS, and where

    def read(self, text: str, place: str, own_order: Sequence[str] | None = None) -> str | None:
        if number := NUMBER.fullmatch(text):
            order, index = own_order or self.order or LABELS, int(number[1])
            if index >= len(order):
                raise InputError(
                    f"{place}: the label is {index}, and only 0 to {len(order) - 1} are known "
                    f"({', '.join(order)[:80]!r}). {SET_ORDER}"
                )
            if not (own_order or self.order):
                self.guessed.setdefault(index, place)
            text = order[index]
        if text in UNLABELLED:
            return None
        if plain(text) not in SPELLINGS:
            raise InputError(
                f"{place}: unknown label {text[:40]!r}. Write {', '.join(LABELS)} or "
                f"{NON_ENTAILMENT}, or - for a pair without one."
            )
        return SPELLINGS[plain(text)]

    def check_numbers(self) -> None:
        """After the last row. Two-label corpora have no usual order, and some count from 1."""
        if 0 < len(self.guessed) < len(LABELS):
            numbers = " and ".join(map(str, sorted(self.guessed)))
            raise InputError(
                f"{next(iter(self.guessed.values()))}: the only numbers among the labels are "
                f"{numbers}, so their meaning is ambiguous. {SET_ORDER}"
            )
