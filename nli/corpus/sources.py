"""Loads the corpus that `data.corpus` names, and sets aside validation pairs if it needs them."""

import math
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nli.core.download import DownloadSettings, fetch
from nli.corpus import sample
from nli.corpus.archives import CORPORA
from nli.corpus.overlap import premise_keys
from nli.corpus.pairs import Split, build_split, read_split, records_of
from nli.corpus.roles import DEV, HOLDOUT, TRAIN, validation_splits
from nli.corpus.sampling import whole_premises
from nli.corpus.settings import DataSettings
from nli.corpus.user_corpus import read_folder
from nli.errors import InputError

# At most this many training pairs are set aside for validation when `data.holdout` is not set.
MAX_DEFAULT_VALIDATION_PAIRS = 5000


class Corpus(NamedTuple):
    """A corpus that has been read and divided into splits.

    Attributes:
        splits: The splits by name.
        layout: The column names, names of numeric labels and label map with which a user's folder
            was read. A trained model stores them. For other corpora this is empty.
    """

    splits: dict[str, Split]
    layout: dict[str, Any]


def load_corpus(
    settings: DataSettings, download: DownloadSettings, excluded: Collection[Path] = ()
) -> Corpus:
    """Generate, download or read a corpus, and apply `data.holdout` and `data.limit` to it.

    Args:
        settings: Which corpus to load, and how to read it.
        download: The settings for downloading a public corpus.
        excluded: Files and folders that are not part of the corpus, even if they are in its folder.
    """
    layout: dict[str, Any] = {}
    if settings.corpus == "sample":
        splits = {
            name: build_split(records_of(rows, f"sample {name}"), f"sample {name}")
            for name, rows in sample.generate(settings.seed).items()
        }
    elif settings.corpus in CORPORA:
        splits = read_public_corpus(settings.corpus, download)
    elif Path(settings.folder).is_file():
        raise InputError(f"data.folder is the file {settings.folder}. Set it to a folder.")
    else:
        splits, layout = read_folder(settings, excluded)
    train = splits.pop(TRAIN)
    return Corpus(_divide_train(train, settings, splits) | splits, layout)


def read_public_corpus(
    name: str, download: DownloadSettings, split_names: Collection[str] = ()
) -> dict[str, Split]:
    """Read SNLI or MultiNLI from its official archive, downloading that first if necessary.

    Args:
        name: A key of `nli.corpus.archives.CORPORA`.
        download: The settings for the download.
        split_names: The splits to read. By default all are read.
    """
    archive, all_split_names = CORPORA[name]
    stem = archive.file_name.removesuffix(".zip")
    with open_zip(fetch(archive, download)) as root:
        return {
            split: read_split(root / stem / f"{stem}_{split}.jsonl")
            for split in split_names or all_split_names
        }


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.Path]:
    """Open the zip archive at `path`, and yield its root folder."""
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a zip archive. Use the official {path.name}.") from None
    with archive:
        yield zipfile.Path(archive)


def _divide_train(
    train: Split, settings: DataSettings, other_splits: Collection[str]
) -> dict[str, Split]:
    """Return the training split cut to `data.limit`, and any validation split taken out of it."""
    pairs, validation = train.pairs, {}
    if plan := _plan_validation_split(len(pairs), settings.holdout, other_splits):
        name, size = plan
        is_held_out = whole_premises(premise_keys(pairs), size, settings.seed)
        if is_held_out.all():
            raise InputError(
                "All training pairs have the same premise, so none can be held out. Add pairs "
                "with another premise, or add a dev file and set data.holdout to null."
            )
        validation[name] = Split(pairs.filter(is_held_out), 0)
        pairs = pairs.filter(~is_held_out)
    if settings.limit is not None:
        order = np.random.default_rng(settings.seed).permutation(len(pairs))
        pairs = pairs.take(np.sort(order[: settings.limit]))
    return {TRAIN: Split(pairs, train.unlabelled), **validation}


def _plan_validation_split(
    train_size: int, holdout: int | None, other_splits: Collection[str]
) -> tuple[str, int] | None:
    """Return the name and size of the validation split to take out of train, if one is needed."""
    if holdout is not None:
        if holdout >= train_size:
            raise InputError(
                f"data.holdout is {holdout}, and train has only {train_size} pairs. Lower it."
            )
        return HOLDOUT, holdout
    if "dev_matched" in other_splits or "dev_mismatched" in other_splits:
        # MultiNLI's results are reported on its dev splits, so they must not choose the epoch.
        return HOLDOUT, min(MAX_DEFAULT_VALIDATION_PAIRS, math.ceil(train_size / 20))
    if not validation_splits(other_splits):
        return DEV, min(MAX_DEFAULT_VALIDATION_PAIRS, math.ceil(train_size / 10))
    return None
