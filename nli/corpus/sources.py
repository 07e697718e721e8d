"""The splits of each corpus."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nli.core.download import DownloadSettings, fetch
from nli.core.progress import progress_bar
from nli.corpus import sample
from nli.corpus.archives import CORPORA
from nli.corpus.columns import Columns
from nli.corpus.labelling import Labelling
from nli.corpus.labels import CONTRADICTION, NEUTRAL, NON_ENTAILMENT
from nli.corpus.pairs import Split, build_split
from nli.corpus.sampling import whole_premises
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.formats.read import SUFFIXES, USUAL, read_rows, stem_of, suffix_of
from nli.formats.rows import File

MOST_HELD_OUT = 5000  # unless data.holdout says otherwise


def load_corpus(settings: DataSettings, download: DownloadSettings) -> dict[str, Split]:
    if settings.corpus == "sample":
        splits = {
            name: build_split(enumerate(rows, 1), f"sample {name}")
            for name, rows in sample.generate(settings.seed).items()
        }
    elif settings.corpus in CORPORA:
        archive, names = CORPORA[settings.corpus]
        stem = archive.file_name.removesuffix(".zip")
        with open_zip(fetch(archive, download)) as root:
            splits = {name: read_split(root / stem / f"{stem}_{name}.jsonl") for name in names}
    else:
        splits = _read_folder(settings)
    has_dev = any(name.startswith("dev") for name in splits)
    return _divide_train(splits.pop("train"), settings, has_dev) | splits


def _read_folder(settings: DataSettings) -> dict[str, Split]:
    columns, labelling = Columns(names=dict(settings.columns.items())), Labelling(settings.labels)
    files = find_files(Path(settings.folder))
    splits = {name: read_split(file, columns, labelling) for name, file in files.items()}
    labelling.check_numbers()

    two_way = splits["train"].first_row(NON_ENTAILMENT)
    for name, split in splits.items():
        mixed = split.first_row(NEUTRAL, CONTRADICTION) or (name.startswith("dev") and not two_way)
        if mixed and (row := split.first_row(NON_ENTAILMENT)):
            raise InputError(
                f"{files[name]}, row {row}: the label is {NON_ENTAILMENT}, where other rows of "
                "this file or of train have neutral or contradiction. Use one set of labels."
            )
    return splits


def _divide_train(train: Split, settings: DataSettings, has_dev: bool) -> dict[str, Split]:
    pairs, name, size, held = train.pairs, "holdout", settings.holdout, {}
    if size is None and settings.corpus == "multinli":  # its dev sets are what is reported
        size = min(MOST_HELD_OUT, math.ceil(len(pairs) / 20))
    elif size is None and not has_dev:
        name, size = "dev", min(MOST_HELD_OUT, math.ceil(len(pairs) / 10))
    elif size is not None and size >= len(pairs):
        raise InputError(
            f"data.holdout is {size}, and train has only {len(pairs)} pairs. Lower it."
        )
    if size is not None:
        chosen = whole_premises(pairs["premise_id"].to_numpy(), size, settings.seed)
        if chosen.all():
            raise InputError(
                "All training pairs have the same premise, so none can be held out. "
                "Add pairs with another, or add a dev file and set data.holdout to null."
            )
        held, pairs = {name: Split(pairs.filter(chosen), 0)}, pairs.filter(~chosen)
    if settings.limit is not None:
        order = np.random.default_rng(settings.seed).permutation(len(pairs))
        pairs = pairs.take(np.sort(order[: settings.limit]))
    return {"train": Split(pairs, train.unlabelled), **held}


def read_split(file: File, columns: Columns = USUAL, labelling: Labelling | None = None) -> Split:
    rows = progress_bar(f"Reading {file.name}", iterable=read_rows(file, columns), unit=" rows")
    return build_split(rows, str(file), labelling)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.Path]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a zip archive. Use the official {path.name}.") from None
    with archive:
        yield zipfile.Path(archive)


def find_files(folder: Path) -> dict[str, Path]:
    """The folder's train.*, dev*.* and test*.* files, by the name of their split."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Set data.folder to the one with your files.")
    files: dict[str, Path] = {}
    for file in sorted(folder.iterdir()):
        name = stem_of(file)
        if not file.is_file() or file.suffix == ".dvc":
            continue
        if name != "train" and not name.startswith(("dev", "test")):
            continue
        if suffix_of(file) not in SUFFIXES:
            raise InputError(
                f"{file} is of a type that cannot be read. "
                f"Save it as one of {', '.join(SUFFIXES)}, or move it out of the folder."
            )
        if name in files:
            raise InputError(f"{files[name]} and {file} are both the split {name}. Keep one.")
        files[name] = file
    if "train" not in files:
        raise InputError(f"{folder} has no training file. Add one, such as train.csv.")
    return {"train": files.pop("train"), **files}
