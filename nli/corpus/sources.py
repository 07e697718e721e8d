"""The splits of each corpus."""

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
from nli.corpus.own import read_folder
from nli.corpus.pairs import Split, build_split, read_split, records_of
from nli.corpus.roles import DEV, HOLDOUT, TRAIN, choosing_splits
from nli.corpus.sampling import whole_premises
from nli.corpus.settings import DataSettings
from nli.errors import InputError

MOST_HELD_OUT = 5000  # unless data.holdout says otherwise


class Corpus(NamedTuple):
    splits: dict[str, Split]
    layout: dict[str, Any]  # the column names and numbered labels that it was read by


def load_corpus(
    settings: DataSettings, download: DownloadSettings, taken: Collection[Path] = ()
) -> Corpus:
    """`taken` are files and folders that are no part of it, even if they lie in its folder."""
    layout: dict[str, Any] = {}
    if settings.corpus == "sample":
        splits = {
            name: build_split(records_of(rows, f"sample {name}"), f"sample {name}")
            for name, rows in sample.generate(settings.seed).items()
        }
    elif settings.corpus in CORPORA:
        splits = read_known(settings.corpus, download)
    elif Path(settings.folder).is_file():
        raise InputError(f"data.folder is the file {settings.folder}. Set it to a folder.")
    else:
        splits, layout = read_folder(settings, taken)
    return Corpus(_divide_train(splits.pop(TRAIN), settings, splits) | splits, layout)


def read_known(
    name: str, download: DownloadSettings, only: Collection[str] = ()
) -> dict[str, Split]:
    archive, names = CORPORA[name]
    stem = archive.file_name.removesuffix(".zip")
    with open_zip(fetch(archive, download)) as root:
        return {x: read_split(root / stem / f"{stem}_{x}.jsonl") for x in only or names}


def _divide_train(
    train: Split, settings: DataSettings, others: Collection[str]
) -> dict[str, Split]:
    pairs, name, size, held = train.pairs, HOLDOUT, settings.holdout, {}
    if size is None and {"dev_matched", "dev_mismatched"} & set(others):  # MultiNLI reports these
        size = min(MOST_HELD_OUT, math.ceil(len(pairs) / 20))
    elif size is None and not choosing_splits(others):
        name, size = DEV, min(MOST_HELD_OUT, math.ceil(len(pairs) / 10))
    elif size is not None and size >= len(pairs):
        raise InputError(
            f"data.holdout is {size}, and train has only {len(pairs)} pairs. Lower it."
        )
    if size is not None:
        chosen = whole_premises(premise_keys(pairs), size, settings.seed)
        if chosen.all():
            raise InputError(
                "All training pairs have the same premise, so none can be held out. "
                "Add pairs with another, or add a dev file and set data.holdout to null."
            )
        held, pairs = {name: Split(pairs.filter(chosen), 0)}, pairs.filter(~chosen)
    if settings.limit is not None:
        order = np.random.default_rng(settings.seed).permutation(len(pairs))
        pairs = pairs.take(np.sort(order[: settings.limit]))
    return {TRAIN: Split(pairs, train.unlabelled), **held}


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.Path]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a zip archive. Use the official {path.name}.") from None
    with archive:
        yield zipfile.Path(archive)
