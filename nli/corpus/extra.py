"""More corpora to train on. Of each, only the training pairs are taken."""

from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from nli.core.download import DownloadSettings
from nli.corpus.archives import CORPORA
from nli.corpus.challenge import OFFICIAL_NAMES
from nli.corpus.labels import NLI_LABELS, label_key, nli_label
from nli.corpus.own import read_folder
from nli.corpus.pairs import Split, labels_in
from nli.corpus.roles import TRAIN
from nli.corpus.settings import DataSettings
from nli.corpus.sources import read_known
from nli.errors import InputError
from nli.formats.read import stem_of


def extra_files(settings: DataSettings) -> list[Path]:
    """Those of the entries that are no known corpus."""
    paths = [Path(entry) for entry in settings.extra if entry not in CORPORA]
    for path in paths:
        if not path.exists():
            raise InputError(
                f"data.extra has {path}, and there is no such file or folder. "
                f"List files, folders, or any of {', '.join(CORPORA)}."
            )
        if stem_of(path) in {*OFFICIAL_NAMES, *(stem_of(Path(x)) for x in OFFICIAL_NAMES.values())}:
            raise InputError(f"data.extra has {path}, a challenge set. List it in challenge.sets.")
    return [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]


def read_extra(
    settings: DataSettings, download: DownloadSettings, labels: Collection[str]
) -> Split:
    """The pairs of every entry, with their labels spelled as the corpus's own `labels` are."""
    splits = [_training_pairs(entry, settings, download) for entry in dict.fromkeys(settings.extra)]
    pairs = pa.concat_tables(split.pairs for split in splits)
    spellings = {label: _spelled_as(label, labels) for label in labels_in(pairs)}
    respelled = Split(pairs, 0).labelled(spellings)
    return Split(respelled.pairs, sum(split.unlabelled for split in splits))


def _spelled_as(label: str, labels: Collection[str]) -> str:
    if NLI_LABELS.issuperset(labels):
        return nli_label(label) or label
    return next((own for own in labels if label_key(own) == label_key(label)), label)


def _training_pairs(entry: str, settings: DataSettings, download: DownloadSettings) -> Split:
    if entry in CORPORA:
        return read_known(entry, download, [TRAIN])[TRAIN]
    own = DataSettings(folder=entry, encoding=settings.encoding, label_map=settings.label_map)
    try:
        return read_folder(own)[0][TRAIN]
    except InputError as error:
        raise InputError(
            f"{error} (data.columns and data.labels do not apply to data.extra.)"
        ) from None
