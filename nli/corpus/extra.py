"""Reads the additional training data that the setting `data.extra` lists.

Each entry is the name of a public corpus, or the path of a file or a folder. Only an entry's
training split is used.
"""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from nli.core.download import DownloadSettings
from nli.corpus.archives import CORPORA
from nli.corpus.challenge import OFFICIAL_FILE_NAMES
from nli.corpus.labels import NLI_LABELS, label_key, nli_label
from nli.corpus.pairs import Split, labels_in
from nli.corpus.roles import TRAIN
from nli.corpus.settings import DataSettings
from nli.corpus.sources import read_public_corpus
from nli.corpus.user_corpus import read_folder
from nli.errors import InputError
from nli.formats.read import stem_of


def extra_files(settings: DataSettings) -> list[Path]:
    """Return the local files that `settings.extra` lists, including all files inside its folders.

    Raises:
        InputError: If a path does not exist, or has the name of a challenge set. Challenge sets
            are test data, and must not be trained on.
    """
    challenge_names = set(OFFICIAL_FILE_NAMES)
    challenge_names |= {stem_of(Path(file_name)) for file_name in OFFICIAL_FILE_NAMES.values()}
    paths = [Path(entry) for entry in settings.extra if entry not in CORPORA]
    for path in paths:
        if not path.exists():
            raise InputError(
                f"data.extra has {path}, and there is no such file or folder. "
                f"List files, folders, or any of {', '.join(CORPORA)}."
            )
        if stem_of(path) in challenge_names:
            raise InputError(
                f"data.extra has {path}, a challenge set, which is meant for testing only. "
                "List it in challenge.sets instead."
            )
    return [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]


def read_extra(
    settings: DataSettings, download: DownloadSettings, labels: Collection[str]
) -> Split:
    """Return the training pairs of all entries of `data.extra` as one split.

    Args:
        settings: The entries, and the encoding and label map with which their files are read.
        download: The settings for downloading public corpora.
        labels: The classes of the main corpus. The extra pairs' labels are respelled to match.
    """
    distinct_entries = dict.fromkeys(settings.extra)
    splits = [_read_training_split(entry, settings, download) for entry in distinct_entries]
    pairs = pa.concat_tables(split.pairs for split in splits)
    spellings = {label: _respell(label, labels) for label in labels_in(pairs)}
    respelled = Split(pairs, 0).labelled(spellings)
    return Split(respelled.pairs, sum(split.unlabelled for split in splits))


def _respell(label: str, classes: Collection[str]) -> str:
    """Return `label` in the spelling that `classes` use, or unchanged if it matches none."""
    if NLI_LABELS.issuperset(classes):
        return nli_label(label) or label
    return next((name for name in classes if label_key(name) == label_key(label)), label)


def _read_training_split(entry: str, settings: DataSettings, download: DownloadSettings) -> Split:
    if entry in CORPORA:
        return read_public_corpus(entry, download, [TRAIN])[TRAIN]
    entry_settings = DataSettings(
        folder=entry, encoding=settings.encoding, label_map=settings.label_map
    )
    try:
        splits, _ = read_folder(entry_settings)
    except InputError as error:
        raise InputError(
            f"{error} (data.columns and data.labels do not apply to data.extra.)"
        ) from None
    return splits[TRAIN]
