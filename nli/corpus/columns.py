"""Works out which column of a file holds the premise, the hypothesis, the label and so on.

A file's columns can have any names. This module matches them to fields, which are the fixed names
that the rest of the code uses. For example, the column `sentence1` holds the field `premise`. The
fields are `premise`, `hypothesis`, `label`, `label_text` (the name of a numeric label), `pair_id`,
`genre`, `language` or `split`. The premise and the hypothesis are the pair's two passages.

Column names are compared in lower case and without separators, so `Gold Label` equals `goldlabel`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from nli.corpus.labelling import looks_like_label
from nli.corpus.labels import NLI_LABELS, normalize_name
from nli.errors import InputError

PASSAGE_FIELDS = ("premise", "hypothesis")  # The fields of a pair's two passages.
LABELLED_FIELDS = (*PASSAGE_FIELDS, "label")  # The fields that a labelled pair must have.

# What files call the (premise, hypothesis) columns.
STANDARD_PASSAGE_NAMES = list(product(("sentence1", "premise"), ("sentence2", "hypothesis")))
# These are tried only when a file has none of the standard names.
FALLBACK_PASSAGE_NAMES = [
    ("sentencea", "sentenceb"),  # SICK
    ("context", "hypothesis"),  # ANLI
    ("evidence", "claim"),  # FEVER
    ("context", "query"),  # FEVER converted to NLI
    ("question", "sentence"),  # QNLI
    ("question1", "question2"),
    ("text1", "text2"),
]
# The columns of a file of claims to verify. A document is read as the premise, and its claim as the
# hypothesis. Where pairs are expected, these names are tried last.
DOCUMENT_FIELDS = ("document", "claim")
DOCUMENT_NAMES = [DOCUMENT_FIELDS, ("doc", "claim")]
PASSAGE_NAME_GROUPS = [STANDARD_PASSAGE_NAMES, FALLBACK_PASSAGE_NAMES, DOCUMENT_NAMES]
ALL_PASSAGE_NAMES = {name for group in PASSAGE_NAME_GROUPS for names in group for name in names}
# What files call the other fields. If a file has several of a field's names, the first is used.
OTHER_FIELD_NAMES = {
    "label": ("goldlabel", "label", "entailmentjudgment", "entailmentlabel", "isduplicate"),
    "pair_id": ("pairid", "uid", "id", "idx", "index"),
    "genre": ("genre", "heuristic"),
    "language": ("langabv", "lang", "language"),
    "split": ("split", "semevalset"),
}
# `nli predict` writes its predictions in a column `label`. If its input has a column of that name,
# that column is renamed (by `_new_names` in `nli.inference.labelled_file`):
# - Gold labels become `gold_label`, or `input_label` if the input has `gold_label` too.
# - Predictions of an earlier run become `input_label`, then `input_input_label`, and so on.
PREDICTION_NAME = re.compile("(?P<prefix>(?:input)*)label")


class ColumnPositions(NamedTuple):
    """Where the fields are in a file's header. All positions are counted from 0.

    Attributes:
        by_field: The position of each field that the file has.
        ambiguous: Pairs of positions (chosen, alternative) that could both be the same passage,
            such as the columns `sentence1` and `premise`. The two must agree in every row.
        predictions: The positions of columns that hold a model's predicted labels. These are never
            read as gold labels.
    """

    by_field: dict[str, int]
    ambiguous: list[tuple[int, int]]
    predictions: list[int]


@dataclass(frozen=True)
class Columns:
    """Says which fields a file must have, and finds their columns.

    This class implements `nli.formats.rows.Layout`, through which file readers find the header.

    Attributes:
        required: The fields that the file must have.
        names: Maps a field to the column name that the user gave for it, as in {"premise": "text"}.
            That column must be in the file, and takes priority over columns with the usual names.
            In a file without a header, the columns are called `1`, `2` and so on.
        remembered: Maps a field to its column name in another file, such as the training file. That
            column also takes priority over the usual names, but may be absent.
        encoding: The file's text encoding.
        documents: Whether the file is known to hold documents and claims, and not pairs.
    """

    required: Sequence[str] = LABELLED_FIELDS
    names: Mapping[str, str] = field(default_factory=dict)
    remembered: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    documents: bool = False

    @property
    def custom_names(self) -> dict[str, str]:
        """The column name for each field in `names` or `remembered`. `names` takes priority."""
        return {**self.remembered, **self.names}

    def find(self, header: Sequence[str], first_row: Sequence[object] = ()) -> ColumnPositions:
        """Return the positions of the fields that a file has. Missing fields are left out.

        Args:
            header: The file's column names.
            first_row: A row below the header, which helps to tell predictions from gold labels.
        """
        names = [normalize_name(name) for name in header]
        predictions = _find_prediction_columns(names, first_row)
        for position in predictions:
            names[position] = ""  # So that no field can match this column.
        if predictions and {"inputlabel", "goldlabel"} <= set(names):
            # The input of `nli predict` had both `gold_label` and `label`, and the latter was
            # renamed to make room for the predictions (see `PREDICTION_NAME`). Let that column
            # match under its original name.
            names[names.index("inputlabel")] = "label"

        by_field = self._find_custom_columns(names, has_predictions=bool(predictions))
        named_but_absent = self.names.keys() - by_field.keys()
        unclaimed: dict[str, int] = {}
        for position, name in enumerate(names):
            if position not in by_field.values():
                unclaimed.setdefault(name, position)

        ambiguous = []
        groups = [DOCUMENT_NAMES, *PASSAGE_NAME_GROUPS] if self.documents else PASSAGE_NAME_GROUPS
        for side, position in _find_passage_candidates(unclaimed, by_field, groups):
            if by_field.setdefault(side, position) != position and side not in named_but_absent:
                ambiguous.append((by_field[side], position))
        for field_name, usual_names in OTHER_FIELD_NAMES.items():
            if positions := [unclaimed[name] for name in usual_names if name in unclaimed]:
                by_field.setdefault(field_name, positions[0])
        if "label" in by_field:
            text_names = _label_text_names(names[by_field["label"]])
            if positions := [unclaimed[name] for name in text_names if name in unclaimed]:
                by_field["label_text"] = positions[0]
        # A column with a usual name must not stand in for one that the user asked for.
        for field_name in named_but_absent:
            by_field.pop(field_name, None)
        return ColumnPositions(by_field, ambiguous, predictions)

    def find_required(
        self, header: Sequence[str], first_row: Sequence[object], place: str
    ) -> ColumnPositions:
        """Return the positions of the fields as `find` does, and check that they are usable.

        Args:
            header: The file's column names.
            first_row: A row below the header, which helps to tell predictions from gold labels.
            place: The file's name, for error messages.

        Raises:
            InputError: If a field in `required` or `names` is missing, or if the column chosen for
                the premise, the hypothesis or the label has the same name as another column.
        """
        positions = self.find(header, first_row)
        for field_name in (*self.required, *self.names):
            if field_name not in positions.by_field:
                raise self._missing_field_error(field_name, header, positions.predictions, place)
        names = [
            normalize_name(name)
            for position, name in enumerate(header)
            if position not in positions.predictions
        ]
        for field_name in positions.by_field.keys() & LABELLED_FIELDS:
            column_name = header[positions.by_field[field_name]]
            if names.count(normalize_name(column_name)) > 1:
                raise InputError(f"{place}: two columns are named {column_name!r}. Rename one.")
        return positions

    def names_a_document(self, header: Sequence[str]) -> bool:
        """Return whether the premise's column in `header` was found under a document's name."""
        position = self.find(header).by_field.get("premise")
        if position is None or "premise" in self.names:
            return False
        if normalize_name(header[position]) == normalize_name(self.remembered.get("premise", "")):
            return False  # The model was trained on pairs with this column.
        return any(normalize_name(header[position]) == name for name, _ in DOCUMENT_NAMES)

    def is_header(self, cells: Sequence[str]) -> bool:
        """Return whether `cells` name a premise column and a hypothesis column.

        If the user gave both columns by number, no row counts as a header.
        """
        if all(self.names.get(side, "").isdigit() for side in PASSAGE_FIELDS):
            return False
        return self.find(cells).by_field.keys() >= set(PASSAGE_FIELDS)

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        """Return whether `cells` look like a whole pair under `header`.

        Without a label column, they do if there is one cell for each column. With a label column,
        they do in either of these cases:

        - There is one cell for each column, and both passages have several words.
        - The cell in the label column, or the last cell, looks like a label.
        """
        by_field = self.find(header).by_field
        has_all_cells = len(cells) == len(header)
        if "label" not in by_field:
            return has_all_cells
        if has_all_cells and all(" " in cells[by_field[side]].strip() for side in PASSAGE_FIELDS):
            return True
        return looks_like_label(cells[by_field["label"]]) or looks_like_label(cells[-1])

    def without_header(self, first_row: Sequence[str], place: str) -> list[str]:
        """Return the column names `1`, `2` and so on for a file that has no header.

        Args:
            first_row: The cells of the file's first full row.
            place: The file's name, for error messages.

        Raises:
            InputError: If the premise and hypothesis columns were not given by number.
        """
        if all(self.custom_names.get(side, "").isdigit() for side in PASSAGE_FIELDS):
            return [str(number) for number in range(1, len(first_row) + 1)]
        if self.documents:
            raise self._no_documents_error(first_row, place)
        expected = " and ".join(self.names.get(side, side) for side in PASSAGE_FIELDS)
        raise InputError(
            f"{place} has no header with {expected}. It begins {_quote_cells(first_row)}. If those "
            "are its columns, say which is which with --column premise=NAME, or with the setting "
            "data.columns.premise in params.yaml, and likewise for the hypothesis. If the file "
            "has no header, give the columns by number: --column premise=1 --column hypothesis=2 "
            "--column label=3, or data.columns as {premise: 1, hypothesis: 2, label: 3}."
        )

    def _find_custom_columns(self, names: list[str], has_predictions: bool) -> dict[str, int]:
        """Return the position of each field whose custom name is among the normalised `names`."""
        by_field = {}
        for field_name, custom_name in self.custom_names.items():
            name = normalize_name(custom_name)
            if has_predictions and name == "label" and "label" not in names:
                name = "goldlabel"  # `nli predict` renamed it; see `PREDICTION_NAME`.
            if name and name in names:
                by_field[field_name] = names.index(name)
        return by_field

    def _no_documents_error(self, cells: Sequence[str], place: str) -> InputError:
        expected = map(self.names.get, PASSAGE_FIELDS, DOCUMENT_FIELDS)
        return InputError(
            f"{place} lacks the columns {' and '.join(expected)}. It begins "
            f"{_quote_cells(cells[:8])}. Say which columns to use, by name or number, with "
            "--column document=NAME --column claim=NAME. If it is a text to check against, "
            "give it with --source."
        )

    def _missing_field_error(
        self, field_name: str, header: Sequence[str], predictions: list[int], place: str
    ) -> InputError:
        prediction_names = [header[position] for position in predictions]
        label_name = normalize_name(self.names.get("label", "label"))
        if field_name == "label" and label_name in map(normalize_name, prediction_names):
            return InputError(
                f"{place} has predictions in {prediction_names[-1]!r}, and no gold labels. Its "
                f"columns are {_quote_cells(header)}. Rename the one that has the right labels to "
                "gold_label."
            )
        if self.documents and field_name in PASSAGE_FIELDS:
            return self._no_documents_error(header, place)
        if field_name in self.names:
            missing = f"column {self.names[field_name]}"
        elif field_name in PASSAGE_FIELDS:
            missing = "pair of columns for the passages"
        else:
            missing = f"column for the {field_name}"
        return InputError(
            f"{place} has no {missing}. Its columns are {_quote_cells(header)}. "
            f"Say which one to use with --column {field_name}=NAME, or with the setting "
            f"data.columns.{field_name} in params.yaml."
        )


def _find_passage_candidates(
    unclaimed: Mapping[str, int],
    by_field: Mapping[str, int],
    groups: Sequence[Sequence[tuple[str, str]]],
) -> list[tuple[str, int]]:
    """Return (field, position) for each column that could be a passage, the best ones first.

    Args:
        unclaimed: The position of each column that no field uses yet, by its normalised name.
        by_field: The fields that are already found. No candidates are returned for them.
        groups: The names to look for. A group is tried only if none before it has a match.
    """
    candidates = []
    for name_pairs in groups:
        for name_pair in name_pairs:
            wanted = [
                (side, name)
                for side, name in zip(PASSAGE_FIELDS, name_pair, strict=True)
                if side not in by_field
            ]
            if all(name in unclaimed for _, name in wanted):
                candidates += [(side, unclaimed[name]) for side, name in wanted]
        if candidates:
            break
    return candidates


def _label_text_names(label_column: str) -> list[str]:
    """Return the possible names of a column that spells out the numbers in `label_column`."""
    names = [f"{label_column}text", f"{label_column}name"]
    if label_column == "goldlabel":
        names.append("labeltext")
    return names


def _find_prediction_columns(names: list[str], first_row: Sequence[object]) -> list[int]:
    """Return the positions of the label columns that hold a model's predictions.

    Such a column is recognised by the probabilities that `nli predict` writes beside it: a column
    `probabilities`, or a column for each label such as `p_entailment`. `nli verify` writes
    `support` and `sentences` beside it.
    """
    position_by_name = {}
    for position, name in enumerate(names):
        if match := PREDICTION_NAME.fullmatch(name):
            # The model may have classes other than NLI's, such as "yes" and "no". So also look for
            # the probability of this column's label in the first row: `p_yes` if it is "yes".
            labels = [*NLI_LABELS, *map(str, first_row[position : position + 1])]
            probability_names = ["probabilities"]
            probability_names += [
                f"p{normalize_name(label)}" for label in labels if normalize_name(label)
            ]
            is_verdict = all(match["prefix"] + name in names for name in ("support", "sentences"))
            if is_verdict or any(match["prefix"] + name in names for name in probability_names):
                # If two columns have this name, the later one holds the predictions.
                position_by_name[name] = position
    return sorted(position_by_name.values())


def _quote_cells(cells: Sequence[str]) -> str:
    """List the first 20 cells for an error message, each quoted and shortened."""
    quoted = [repr(cell[:40]) for cell in cells[:20]]
    if len(cells) > 20:
        quoted.append("...")
    return ", ".join(quoted)
