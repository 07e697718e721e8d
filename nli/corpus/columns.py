"""What NLI files call their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from nli.corpus.labelling import looks_like_label
from nli.corpus.labels import NLI_LABELS, plain
from nli.errors import InputError

SIDES = ("premise", "hypothesis")
LABELLED = (*SIDES, "label")
# All names are as `plain` gives them. The second list counts only where the first finds nothing.
PASSAGES = (
    list(product(("sentence1", "premise"), ("sentence2", "hypothesis"))),
    [
        ("sentencea", "sentenceb"),  # SICK
        ("context", "hypothesis"),  # ANLI
        ("evidence", "claim"),  # FEVER
        ("context", "query"),  # its NLI form
        ("question", "sentence"),  # QNLI
        ("question1", "question2"),
        ("text1", "text2"),
    ],
)
PASSAGE_NAMES = {name for layouts in PASSAGES for layout in layouts for name in layout}
# The first name that a file has is the one used.
OTHERS = {
    "label": ("goldlabel", "label", "entailmentjudgment", "entailmentlabel", "isduplicate"),
    "pair_id": ("pairid", "uid", "id", "idx", "index"),
    "genre": ("genre", "heuristic"),
    "language": ("langabv", "lang", "language"),
    "split": ("split", "semevalset"),
}
ANSWER = re.compile("((?:input)*)label")  # `nli predict` puts input_ before its earlier answers


class Found(NamedTuple):
    at: dict[str, int]  # each field's column
    twins: list[tuple[int, int]]  # columns of which either could be a passage
    predictions: list[int]


@dataclass(frozen=True)
class Columns:
    """The fields that a file must have, and names that come before the usual ones.

    A column in `names` must be there. One in `remembered`, which served another file, need not.
    """

    required: Sequence[str] = LABELLED
    names: Mapping[str, str] = field(default_factory=dict)
    remembered: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"

    @property
    def own(self) -> dict[str, str]:
        return {**self.remembered, **self.names}

    def find(self, header: Sequence[str], first: Sequence[object] = ()) -> Found:
        """`first` is a row under the header, which helps to tell predictions from labels."""
        names = [plain(name) for name in header]
        predictions = _predictions(names, first)
        names = ["" if k in predictions else name for k, name in enumerate(names)]
        if predictions and {"inputlabel", "goldlabel"} <= set(names):  # the user had both
            names[names.index("inputlabel")] = "label"
        at = {}
        for each, own in self.own.items():
            moved = predictions and plain(own) == "label" and "label" not in names
            if (name := "goldlabel" if moved else plain(own)) and name in names:
                at[each] = names.index(name)
        absent = self.names.keys() - at.keys()
        free = {x: k for k, x in reversed(list(enumerate(names))) if k not in at.values()}

        twins = []
        for layouts in PASSAGES:
            for layout in layouts:
                wanted = {side: x for side, x in zip(SIDES, layout, strict=True) if side not in at}
                if free.keys() >= set(wanted.values()):
                    twins += [(side, free[name]) for side, name in wanted.items()]
            if twins:
                break
        at |= dict(reversed(twins))
        for each, usual in OTHERS.items():
            if each not in at and (known := [free[name] for name in usual if name in free]):
                at[each] = known[0]
        if "label" in at:
            own = names[at["label"]]
            texts = [own + "text", own + "name", *["labeltext"] * (own == "goldlabel")]
            if known := [free[name] for name in texts if name in free]:
                at["label_text"] = known[0]
        at = {each: k for each, k in at.items() if each not in absent}
        return Found(at, [(at[side], k) for side, k in twins if at.get(side, k) != k], predictions)

    def checked(self, header: Sequence[str], first: Sequence[object], place: str) -> Found:
        """As `find`, but no field that is needed may be missing or doubled."""
        found = self.find(header, first)
        for each in (*self.required, *self.names):
            if each in found.at:
                continue
            asked = plain(self.names.get(each, "label"))
            if each == "label" and asked in (plain(header[k]) for k in found.predictions):
                raise InputError(
                    f"{place} has predictions in {header[found.predictions[-1]]!r}, and no gold "
                    f"labels. Its columns are {_listed(header)}. Rename the one that has the right "
                    "labels to gold_label."
                )
            usual = (
                "pair of columns for the passages" if each in SIDES else f"column for the {each}"
            )
            raise InputError(
                f"{place} has no {f'column {self.names[each]}' if each in self.names else usual}. "
                f"Its columns are {_listed(header)}. {_remedy(each)}"
            )
        names = [plain(name) for k, name in enumerate(header) if k not in found.predictions]
        for each in found.at.keys() & LABELLED:
            if names.count(plain(doubled := header[found.at[each]])) > 1:
                raise InputError(f"{place}: two columns are named {doubled!r}. Rename one.")
        return found

    def is_header(self, cells: Sequence[str]) -> bool:
        if all(self.names.get(side, "").isdigit() for side in SIDES):
            return False
        return self.find(cells).at.keys() >= set(SIDES)

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        at = self.find(header).at
        if "label" not in at:
            return len(cells) == len(header)
        worded = len(cells) == len(header) and all(" " in cells[at[x]].strip() for x in SIDES)
        return worded or any(map(looks_like_label, (cells[at["label"]], cells[-1])))

    def without_header(self, first: Sequence[str], place: str) -> list[str]:
        numbers = [self.own.get(side, "") for side in SIDES]
        if all(map(str.isdigit, numbers)):
            return [str(k + 1) for k in range(len(first))]
        wanted = " and ".join(self.names.get(side, side) for side in SIDES)
        raise InputError(
            f"{place} has no header with {wanted}. It begins {_listed(first)}. If those are its "
            f"columns, {_remedy('premise').lower()} If it has no header, number them: --column "
            "premise=1 --column hypothesis=2 --column label=3, or data.columns as "
            "{premise: 1, hypothesis: 2, label: 3}."
        )


def _predictions(names: list[str], first: Sequence[object]) -> list[int]:
    """A `label` that has probabilities beside it is a model's answer."""
    found = {}
    for k, name in enumerate(names):
        if answer := ANSWER.fullmatch(name):
            labels = [*NLI_LABELS, *map(str, first[k : k + 1])]
            beside = {"probabilities", *(f"p{plain(label)}" for label in labels)} - {"p"}
            if not {answer[1] + each for each in beside}.isdisjoint(names):
                found[name] = k  # of two, ours is the last
    return sorted(found.values())


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:20]) + ", ..." * (len(cells) > 20)


def _remedy(name: str) -> str:
    return f"Name yours with --column {name}=... or data.columns.{name}."
