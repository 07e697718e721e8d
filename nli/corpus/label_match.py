"""Matches the labels of a new model to the outputs of the pretrained model that it starts from.

Fine-tuning uses the match to reuse rows of the pretrained output layer, and evaluation uses it to
score the pretrained model on the new labels.
"""

from collections.abc import Sequence

from nli.corpus.labels import collapse_label, label_key, nli_label


def label_meaning(label: str) -> str:
    """Return the NLI label that `label` spells, or else a key that ignores how it is spelled."""
    return nli_label(label) or label_key(label)


class LabelMatch:
    """Says which outputs of a pretrained model correspond to each label of a new model.

    Args:
        old: The pretrained model's labels, in the order of the rows of its output layer.
        new: The new model's labels.

    Attributes:
        rows: For each new label, the indices of the old labels that correspond to it. There are
            none for an unrelated label, and two when non-entailment replaces both neutral and
            contradiction.
    """

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.old, self.new = old, new
        self.rows = [self._matching_rows(label) for label in new]

    @property
    def shares_rows(self) -> bool:
        """Whether two new labels correspond to the same old output.

        This happens when a two-way model is fine-tuned on three-way data: it has only one output
        for neutral and contradiction.
        """
        used_rows = [row for rows in self.rows for row in rows]
        return len(set(used_rows)) < len(used_rows)

    @property
    def is_complete(self) -> bool:
        """Whether every new label has an old output, and shares it with no other new label."""
        return all(self.rows) and not self.shares_rows

    def old_as_new(self) -> list[str]:
        """Return the old labels, each replaced by its corresponding new label if it has one."""
        new_label_by_row = {
            row: label for label, rows in zip(self.new, self.rows, strict=True) for row in rows
        }
        return [new_label_by_row.get(row, label) for row, label in enumerate(self.old)]

    def _matching_rows(self, new_label: str) -> list[int]:
        """Return the old outputs with the same word as `new_label`, or else with its NLI meaning.

        When meanings are compared, non-entailment matches both neutral and contradiction.
        """
        key = label_key(new_label)
        if same_word := [row for row, label in enumerate(self.old) if label_key(label) == key]:
            return same_word
        old_meanings, new_meanings = (
            list(map(label_meaning, self.old)),
            list(map(label_meaning, self.new)),
        )
        wanted = collapse_label(label_meaning(new_label), old_meanings)
        return [
            row
            for row, old in enumerate(old_meanings)
            if collapse_label(old, new_meanings) == wanted
        ]
