"""What comes beside MultiNLI: its dev pairs' tags, and Kaggle's unlabelled test sets."""

import re
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow as pa

from nli.corpus.columns import SIDES, Columns
from nli.corpus.labelling import Labelling
from nli.corpus.pairs import Split, collect, reading
from nli.errors import InputError
from nli.formats.rows import File, read_lines

HALVES = ("matched", "mismatched")
KAGGLE = "kaggle_"


def companions(folder: Path) -> list[Path]:
    """The files in `folder` that this module reads."""
    return [*folder.glob("multinli_1.0_*_annotations.txt"), *folder.glob("multinli_0.9_test_*")]


def with_tags(splits: dict[str, Split], folder: Path, archive: Path) -> dict[str, Split]:
    """Fill in `tags` from the official files: those in `folder`, or else those in `archive`."""
    files: dict[str, File] = {}
    if archive.exists():
        with zipfile.ZipFile(archive) as members:
            files = {Path(name).name: zipfile.Path(archive, name) for name in members.namelist()}
    files |= {file.name: file for file in folder.glob("*")}
    tagged = dict(splits)
    for half in HALVES:
        file, split = files.get(f"multinli_1.0_{half}_annotations.txt"), splits.get(f"dev_{half}")
        if file and split:
            tagged[f"dev_{half}"] = _tag(split, file)
    return tagged


def _tag(split: Split, file: File) -> Split:
    rows = (line.split() for line in read_lines(file))
    tags = {row[0]: " ".join(tag.lstrip("#") for tag in row[1:]) for row in rows if row}
    column = pa.array(map(tags.get, split.pairs["pair_id"].to_pylist()), pa.string())
    if column.null_count == len(column):
        raise InputError(f"{file} names no pairID of its dev set. Use the official files of both.")
    return split.with_column("tags", column)


def kaggle_splits(folder: Path) -> dict[str, Split]:
    return {
        KAGGLE + half: _unlabelled(file)
        for half in HALVES
        for file in sorted(folder.glob(f"multinli_0.9_test_{half}_unlabeled.*"), reverse=True)
        if file.suffix in (".jsonl", ".txt", ".gz")
    }


def _unlabelled(file: Path) -> Split:
    records = reading(file, Columns(SIDES))
    bare = (each._replace(fields=each.fields | {"label": None}) for each in records)
    split = collect(bare, file.name, Labelling())
    ids = split.pairs["pair_id"].to_pylist()
    counts = Counter(ids)
    for number, pair_id in zip(split.pairs["row"].to_pylist(), ids, strict=True):
        if not re.fullmatch(r"\w[\w.#-]*", pair_id or "") or counts[pair_id] > 1:
            raise InputError(
                f"{file}, row {number}: the pairID {pair_id!r} is missing, repeated or not a plain "
                "name, so it cannot go in a submission. Use Kaggle's file as it comes."
            )
    return split
