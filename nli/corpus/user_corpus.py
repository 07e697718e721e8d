"""Reads a user's own corpus from a folder of files, and checks that a model can be trained on it.

A row's split comes from the name of its file, such as `train.csv`, or from a column `split`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.core.progress import say
from nli.corpus.columns import LABELLED_FIELDS, PASSAGE_FIELDS, Columns
from nli.corpus.folder import SPLIT_BY_WORD, find_files
from nli.corpus.labelling import LabelReader
from nli.corpus.labels import CONTRADICTION, NEUTRAL, NLI_LABELS, NON_ENTAILMENT, label_set
from nli.corpus.language import MAX_FOREIGN_FRACTION, is_foreign
from nli.corpus.pairs import (
    Split,
    check_labels,
    collect,
    first_place,
    has_labels,
    labels_in,
    read_with_progress,
)
from nli.corpus.records import Record, language_conflict
from nli.corpus.roles import DEV, TRAIN
from nli.corpus.settings import DataSettings
from nli.errors import InputError

# A value of the column `split`, such as `train`, `validation_matched` or `test_r1`.
SPLIT_VALUE = re.compile(rf"(?P<word>{'|'.join(SPLIT_BY_WORD)})(?P<subset>_(?:mis)?matched|_r\d)?")


def read_folder(
    settings: DataSettings, excluded: Collection[Path] = ()
) -> tuple[dict[str, Split], dict[str, Any]]:
    """Read all splits of the corpus in `settings.folder`.

    Args:
        settings: The folder, and the column names, labels and encoding of its files.
        excluded: Files and subfolders to ignore because they have another use.

    Returns:
        The splits by name, and the options with which they were read: `columns`,
        `numbered_labels` and `label_map`. A trained model stores these options, so that it can
        read more files of the same kind.

    Raises:
        InputError: If a file cannot be read or is not English, if there is no training split, or
            if the splits' labels do not agree.
    """
    folder = Path(settings.folder)
    files = find_files(folder, excluded)
    if files.skipped:
        say(f"Not read: {', '.join(str(file.relative_to(folder)) for file in files.skipped[:20])}")
    files_to_read: list[tuple[Path, str | None]] = [(file, None) for file in files.unassigned]
    files_to_read += [(file, name) for name, parts in files.splits.items() for file in parts]

    labelling = LabelReader(settings.labels, settings.label_map)
    tables: dict[str, list[pa.Table]] = defaultdict(list, {TRAIN: []})
    for file, file_split in files_to_read:
        columns = _expected_columns(file_split, settings)
        for name, pairs in _read_file(file, folder, file_split, columns, labelling).items():
            tables[name].append(pairs)
    if not tables[TRAIN]:
        raise InputError(f"{folder} has no training file. Add one, such as train.csv.")

    meanings = labelling.resolve_meanings()
    splits = {}
    for name, parts in tables.items():
        split = Split(pa.concat_tables(parts), 0).labelled(meanings)
        if name.startswith(DEV) and not has_labels(split.pairs):
            name = f"unlabelled_{name}"  # So that training does not try to choose its epoch on it.
        splits[name] = split
    _check_label_sets(splits, folder)

    numbered_labels = settings.labels if labelling.used_numbered_labels else None
    if numbered_labels:
        numbering = ", ".join(f"{number} {name}" for number, name in enumerate(numbered_labels))
        say(f"Numbered labels, by data.labels: {numbering}")
    return splits, {
        "columns": settings.columns.given,
        "numbered_labels": numbered_labels,
        "label_map": settings.label_map,
    }


def _expected_columns(file_split: str | None, settings: DataSettings) -> Columns:
    """Require labels, and the user's column names, only in files that may hold training pairs."""
    names = settings.columns.given
    if file_split in (TRAIN, None):
        return Columns(LABELLED_FIELDS, names=names, remembered=names, encoding=settings.encoding)
    return Columns(PASSAGE_FIELDS, remembered=names, encoding=settings.encoding)


def _read_file(
    file: Path, folder: Path, file_split: str | None, columns: Columns, labelling: LabelReader
) -> dict[str, pa.Table]:
    """Read one file, and return its pairs grouped by split.

    Args:
        file: The file to read.
        folder: The corpus's folder. Pairs record their file's path relative to it.
        file_split: The split that the file's name gives, or None if it gives none.
        columns: The columns that the file must have.
        labelling: Reads the labels of all files of the corpus.
    """
    row_splits: list[str | None] = []  # The split that each row's `split` column gives, if any.
    first_places: dict[str | None, str] = {}  # Where each of those values first occurs.

    def checked_records() -> Iterator[Record]:
        for record in read_with_progress(file, columns):
            if message := language_conflict(record):
                raise InputError(message)
            row_splits.append(_split_of_row(record))
            first_places.setdefault(row_splits[-1], record.place)
            if not file_split and not row_splits[0]:
                return  # Nothing gives this file a split, which is reported below.
            yield record

    relative_name = file.name if file == folder else file.relative_to(folder).as_posix()
    try:
        pairs = collect(checked_records(), relative_name, labelling).pairs
    except InputError as error:
        if file_split:
            raise
        raise InputError(f"{error} Or move it out of the folder.") from None
    if not len(pairs):
        if file_split:
            raise InputError(f"{file} holds no pairs. Add some, or remove it.")
        raise InputError(
            f"{file} has no role: nothing says which split it is. Put train, dev or test in its "
            "name, give it a column `split` with those words, or move it out of the folder."
        )
    _check_english(pairs, file)
    return _group_by_split(pairs, file_split, row_splits, first_places)


def _split_of_row(record: Record) -> str | None:
    """Return the standard name of the split in a row's `split` column, or None if it has none."""
    match = SPLIT_VALUE.fullmatch(str(record.fields.get("split")).strip().lower())
    return SPLIT_BY_WORD[match["word"]] + (match["subset"] or "") if match else None


def _group_by_split(
    pairs: pa.Table,
    file_split: str | None,
    row_splits: list[str | None],
    first_places: dict[str | None, str],
) -> dict[str, pa.Table]:
    """Divide a file's pairs by its `split` column, after checking that against the file's name."""
    column_splits = [split for split in first_places if split]
    if column_splits and None in first_places:
        raise InputError(
            f"{first_places[None]}: the split is not train, dev or test. Write one of them."
        )
    if file_split:
        conflicting = [split for split in column_splits if not file_split.startswith(split)]
        if not conflicting:
            return {file_split: pairs}
        # A training file may hold the other splits too, provided that it has training rows.
        if not (file_split == TRAIN and TRAIN in column_splits):
            raise InputError(
                f"{first_places[conflicting[0]]}: the split is {conflicting[0]}, and the file's "
                f"name says {file_split}. Rename the file, or rename the column so that it is "
                "ignored."
            )
    return {
        split: pairs.filter(pa.array([row_split == split for row_split in row_splits]))
        for split in column_splits
    }


def _check_english(pairs: pa.Table, file: Path) -> None:
    """Refuse a file that is mostly in another language, and warn if only some of its pairs are."""
    rows = zip(*pairs.select(["row", *PASSAGE_FIELDS]).to_pydict().values(), strict=True)
    # A row whose number is null is an unlabelled one with unusable text, which will be dropped.
    foreign_rows = [
        number for number, premise, hypothesis in rows if number and is_foreign(premise, hypothesis)
    ]
    if not foreign_rows:
        return
    summary = (
        f"{file}: {len(foreign_rows):,} of {len(pairs):,} pairs do not look like English, "
        f"such as row {foreign_rows[0]}."
    )
    if len(foreign_rows) > MAX_FOREIGN_FRACTION * len(pairs):
        raise InputError(f"{summary} Training takes English only, so translate the pairs first.")
    say(f"{summary} They are read as English.")


def _check_label_sets(splits: dict[str, Split], folder: Path) -> None:
    """Check that the training labels define a classifier that can be scored on every split."""
    train_labels = labels_in(splits[TRAIN].pairs)
    is_nli = train_labels <= NLI_LABELS
    if not train_labels or (len(train_labels) == 1 and not is_nli):
        raise InputError(
            f"The training pairs in {folder} have {'one label' if train_labels else 'no labels'}. "
            "Add pairs of at least two classes."
        )
    for name, split in splits.items():
        check_labels(split.pairs, label_set(train_labels))
        # No split may mix two-way and three-way labels. A test split may be two-way when train is
        # three-way, but a dev split may not.
        must_be_three_way = first_place(split.pairs, NEUTRAL, CONTRADICTION) is not None or (
            name.startswith(DEV) and NON_ENTAILMENT not in train_labels
        )
        if is_nli and must_be_three_way and (place := first_place(split.pairs, NON_ENTAILMENT)):
            raise InputError(
                f"{place}: the label is {NON_ENTAILMENT}, where other rows of this file or of "
                "train have neutral or contradiction. Use one set of labels."
            )
