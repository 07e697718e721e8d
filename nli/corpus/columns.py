"""What NLI files call their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from nli.errors import InputError

# The first name that a file has is the one used.
ALIASES = {
    "premise": ("sentence1", "premise"),
    "hypothesis": ("sentence2", "hypothesis"),
    "label": ("gold_label", "label"),
    "pair_id": ("pairID",),
    "genre": ("genre", "heuristic"),
    "language": ("language",),
}
SIDES = ("premise", "hypothesis")
LABELLED = (*SIDES, "label")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or separators."""
    return re.sub(r"[\W_]", "", name).lower()


@dataclass(frozen=True)
class Columns:
    """The fields that a file must have, and the user's own names, which come before ours."""

    required: Sequence[str] = LABELLED
    names: Mapping[str, str] = field(default_factory=dict)

    def aliases(self, name: str) -> tuple[str, ...]:
        return (self.names[name], *ALIASES[name]) if name in self.names else ALIASES[name]

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position in `header` of each field that it has."""
        names = [plain(name) for name in header]
        taken = {plain(own): name for name, own in self.names.items()}
        return {
            name: names.index(alias)
            for name in ALIASES
            for alias in map(plain, reversed(self.aliases(name)))
            if alias in names and taken.get(alias, name) == name
        }

    def is_header(self, cells: Sequence[str]) -> bool:
        return self.find(cells).keys() >= set(self.required)

    def checked(self, header: Sequence[str], place: str) -> dict[str, int]:
        """As `find`, but a required field may not be missing, and no field may be doubled."""
        found, names = self.find(header), [plain(name) for name in header]
        for name in self.required:
            if name not in found:
                raise InputError(f"{place}: no {name}. {self.remedy}")
        for name in found.keys() & LABELLED:
            if names.count(names[found[name]]) > 1:
                doubled = header[found[name]]
                raise InputError(f"{place}: two columns are named {doubled!r}. Rename one.")
        return found

    @property
    def remedy(self) -> str:
        wanted = ", ".join(" or ".join(self.aliases(name)[::-1]) for name in self.required)
        return f"Name the columns {wanted}, or give yours in data.columns or --column."
