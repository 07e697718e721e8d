"""Reads the optional files that accompany the MultiNLI corpus.

The annotation files tag some dev pairs with linguistic phenomena, such as negation. The test sets
are published on Kaggle without labels, and predictions for them can be submitted there.
"""

import re
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow as pa

from nli.corpus.columns import PASSAGE_FIELDS, Columns
from nli.corpus.labelling import LabelReader
from nli.corpus.pairs import Split, collect, read_with_progress
from nli.errors import InputError
from nli.formats.rows import File, read_lines

# MultiNLI has two dev sets and two test sets. The matched ones have the genres of the training
# set, and the mismatched ones have other genres.
SUBSETS = ("matched", "mismatched")
KAGGLE_PREFIX = "kaggle_"  # The start of the names of the splits that hold Kaggle's test sets.


def optional_multinli_files(folder: Path) -> list[Path]:
    """Return MultiNLI's annotation files and Kaggle test files in `folder`."""
    return [*folder.glob("multinli_1.0_*_annotations.txt"), *folder.glob("multinli_0.9_test_*")]


def with_tags(splits: dict[str, Split], folder: Path, archive: Path) -> dict[str, Split]:
    """Return the splits with the column `tags` filled in from MultiNLI's annotation files.

    Args:
        splits: The corpus's splits by name. Only `dev_matched` and `dev_mismatched` are changed,
            and only if their annotation file is found.
        folder: The folder in which the annotation files are looked for first.
        archive: The official zip archive of the annotation files, which need not exist.
    """
    files: dict[str, File] = {}
    if archive.exists():
        with zipfile.ZipFile(archive) as members:
            files = {Path(name).name: zipfile.Path(archive, name) for name in members.namelist()}
    files |= {file.name: file for file in folder.glob("*")}
    tagged = dict(splits)
    for subset in SUBSETS:
        file = files.get(f"multinli_1.0_{subset}_annotations.txt")
        split = splits.get(f"dev_{subset}")
        if file and split:
            tagged[f"dev_{subset}"] = _add_tags(split, file)
    return tagged


def kaggle_splits(folder: Path) -> dict[str, Split]:
    """Return an unlabelled split for each of Kaggle's MultiNLI test sets that is in `folder`."""
    splits = {}
    for subset in SUBSETS:
        # If a set is there in several formats, the first in alphabetical order is the one kept.
        for file in sorted(folder.glob(f"multinli_0.9_test_{subset}_unlabeled.*"), reverse=True):
            if file.suffix in (".jsonl", ".txt", ".gz"):
                splits[KAGGLE_PREFIX + subset] = _read_kaggle_file(file)
    return splits


def _add_tags(split: Split, file: File) -> Split:
    """Fill in `tags` from a file in which each line has a pair's id and then tags such as #NEG."""
    rows = (line.split() for line in read_lines(file))
    tags_by_id = {row[0]: " ".join(tag.lstrip("#") for tag in row[1:]) for row in rows if row}
    column = pa.array(map(tags_by_id.get, split.pairs["pair_id"].to_pylist()), pa.string())
    if column.null_count == len(column):
        raise InputError(
            f"{file} names no pairID of its dev set, so the two files do not belong together. "
            "Use the official annotation file with the official dev file."
        )
    return split.with_column("tags", column)


def _read_kaggle_file(file: Path) -> Split:
    """Read a test set, ignoring its label column, and check that its ids can be submitted."""
    records = (
        record._replace(fields=record.fields | {"label": None})
        for record in read_with_progress(file, Columns(PASSAGE_FIELDS))
    )
    split = collect(records, file.name, LabelReader())
    pair_ids = split.pairs["pair_id"].to_pylist()
    id_counts = Counter(pair_ids)
    for number, pair_id in zip(split.pairs["row"].to_pylist(), pair_ids, strict=True):
        if not re.fullmatch(r"\w[\w.#-]*", pair_id or "") or id_counts[pair_id] > 1:
            raise InputError(
                f"{file}, row {number}: the pairID {pair_id!r} is missing, repeated or not a plain "
                "name, so it cannot go in a submission. Use Kaggle's file without changes."
            )
    return split
