"""Which outputs of a start stand for the labels of the model that is fine-tuned from it."""

from collections.abc import Sequence

from nli.corpus.labels import fold, label_key, nli_label


def meaning(label: str) -> str:
    """The NLI label that this word spells, or else a key that ignores its spelling."""
    return nli_label(label) or label_key(label)


class LabelMatch:
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.old, self.new = old, new
        self.rows = [self._rows_of(label) for label in new]  # the start's outputs for each label

    @property
    def shares_rows(self) -> bool:
        """Whether the start cannot tell two labels apart, as a two-way one on three-way data."""
        used = [row for rows in self.rows for row in rows]
        return len(set(used)) < len(used)

    @property
    def is_complete(self) -> bool:
        """Whether every new label has a row of its own in the start."""
        return all(self.rows) and not self.shares_rows

    def old_as_new(self) -> list[str]:
        """The start's labels, each written as the new label that it stands for, if there is one."""
        names = {
            row: label for label, rows in zip(self.new, self.rows, strict=True) for row in rows
        }
        return [names.get(row, label) for row, label in enumerate(self.old)]

    def _rows_of(self, label: str) -> list[int]:
        """The same word is preferred. Otherwise non-entailment covers neutral and contradiction."""
        if same := [row for row, old in enumerate(self.old) if label_key(old) == label_key(label)]:
            return same
        old_meanings, new_meanings = list(map(meaning, self.old)), list(map(meaning, self.new))
        wanted = fold(meaning(label), old_meanings)
        return [row for row, old in enumerate(old_meanings) if fold(old, new_meanings) == wanted]
