"""A user's own corpus, from the files of a folder."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.core.progress import say
from nli.corpus.columns import LABELLED, SIDES, Columns
from nli.corpus.folder import ROLES, find_files
from nli.corpus.labelling import Labelling
from nli.corpus.labels import CONTRADICTION, NEUTRAL, NLI_LABELS, NON_ENTAILMENT, label_set
from nli.corpus.language import MOST_FOREIGN, is_foreign
from nli.corpus.pairs import (
    Split,
    check_labels,
    collect,
    first_place,
    has_labels,
    labels_in,
    reading,
)
from nli.corpus.records import Record, language_conflict
from nli.corpus.roles import DEV, TRAIN
from nli.corpus.settings import DataSettings
from nli.errors import InputError

SPLIT = re.compile(rf"({'|'.join(ROLES)})(_(?:mis)?matched|_r\d)?")


def read_folder(
    settings: DataSettings, taken: Collection[Path] = ()
) -> tuple[dict[str, Split], dict[str, Any]]:
    """The splits, and what a model should remember so as to read files like these."""
    folder, names = Path(settings.folder), settings.columns.given
    files, labelling = find_files(folder, taken), Labelling(settings.labels, settings.label_map)
    if files.passed_over:
        say(f"Not read: {', '.join(str(x.relative_to(folder)) for x in files.passed_over[:20])}")
    roles = [(name, file) for name, parts in files.splits.items() for file in parts]
    tables: dict[str, list[pa.Table]] = defaultdict(list, {TRAIN: []})
    for name, file in [*((None, file) for file in files.unnamed), *roles]:
        columns = Columns(SIDES, remembered=names, encoding=settings.encoding)
        if name in (TRAIN, None):
            columns = replace(columns, required=LABELLED, names=names)
        for part, pairs in _read_file(file, folder, name, columns, labelling).items():
            tables[part].append(pairs)
    if not tables[TRAIN]:
        raise InputError(f"{folder} has no training file. Add one, such as train.csv.")

    meanings, splits = labelling.settle(), dict[str, Split]()
    for name, parts in tables.items():
        split = Split(pa.concat_tables(parts), 0).labelled(meanings)
        unfit = name.startswith(DEV) and not has_labels(split.pairs)  # to choose the epoch on
        splits[f"unlabelled_{name}" if unfit else name] = split
    _check_labels(splits, folder)
    order = settings.labels if labelling.used_order else None
    if order:
        say(
            f"Numbered labels, by data.labels: {', '.join(f'{k} {x}' for k, x in enumerate(order))}"
        )
    return splits, {"columns": names, "numbered_labels": order, "label_map": settings.label_map}


def _read_file(
    file: Path, folder: Path, name: str | None, columns: Columns, labelling: Labelling
) -> dict[str, pa.Table]:
    """`name` is the split that the file's name gives, if any."""
    said: list[str | None] = []
    places: dict[str | None, str] = {}

    def records() -> Iterator[Record]:
        for record in reading(file, columns):
            if fault := language_conflict(record):
                raise InputError(fault)
            match = SPLIT.fullmatch(str(record.fields.get("split")).strip().lower())
            said.append(ROLES[match[1]] + (match[2] or "") if match else None)
            places.setdefault(said[-1], record.place)
            if not (name or said[0]):
                return
            yield record

    unnamed = (
        f"{file} has no role. Name it as train, dev or test, give it a column `split` with those "
        "words, or move it out of the folder."
    )
    try:
        pairs = collect(
            records(),
            file.name if file == folder else file.relative_to(folder).as_posix(),
            labelling,
        ).pairs
    except InputError as error:
        raise InputError(f"{error}" + " Or move it out of the folder." * (not name)) from None
    if not len(pairs):
        raise InputError(f"{file} holds no pairs. Add some, or remove it." if name else unnamed)
    _check_english(pairs, file)
    splits = [split for split in places if split]
    if splits and None in places:
        raise InputError(f"{places[None]}: the split is not train, dev or test. Write one of them.")
    if name and all(name.startswith(split) for split in splits):
        return {name: pairs}
    if name and TRAIN not in (splits if name == TRAIN else ()):
        other = next(split for split in splits if not name.startswith(split))
        raise InputError(
            f"{places[other]}: the split is {other}, and the file's name says {name}. "
            "Rename the file, or the column."
        )
    return {split: pairs.filter(pa.array([x == split for x in said])) for split in splits}


def _check_english(pairs: pa.Table, file: Path) -> None:
    texts = zip(*pairs.select(["row", *SIDES]).to_pydict().values(), strict=True)
    foreign = [row for row, premise, hypothesis in texts if row and is_foreign(premise, hypothesis)]
    if not foreign:
        return
    found = (
        f"{file}: {len(foreign):,} of {len(pairs):,} pairs do not look like English, "
        f"such as row {foreign[0]}."
    )
    if len(foreign) > MOST_FOREIGN * len(pairs):
        raise InputError(f"{found} Training takes English only, so translate the pairs first.")
    say(f"{found} They are read as English.")


def _check_labels(splits: dict[str, Split], folder: Path) -> None:
    found = labels_in(splits[TRAIN].pairs)
    if not found or (len(found) == 1 and not found <= NLI_LABELS):
        raise InputError(
            f"The training pairs in {folder} have {'one label' if found else 'no labels'}. "
            "Add pairs of at least two classes."
        )
    for name, split in splits.items():
        check_labels(split.pairs, label_set(found))
        three_way = first_place(split.pairs, NEUTRAL, CONTRADICTION)
        mixed = three_way or (name.startswith(DEV) and NON_ENTAILMENT not in found)
        if mixed and found <= NLI_LABELS and (place := first_place(split.pairs, NON_ENTAILMENT)):
            raise InputError(
                f"{place}: the label is {NON_ENTAILMENT}, where other rows of this file or of "
                "train have neutral or contradiction. Use one set of labels."
            )
