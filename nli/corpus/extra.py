"""More corpora to train on. Of each, only the training pairs are taken."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from nli.core.download import DownloadSettings
from nli.core.progress import say
from nli.corpus.archives import CORPORA
from nli.corpus.challenge import OFFICIAL_NAMES
from nli.corpus.own import read_folder
from nli.corpus.pairs import Split
from nli.corpus.settings import DataSettings
from nli.corpus.sources import read_known
from nli.errors import InputError
from nli.formats.read import stem_of
from nli.task.roles import TRAIN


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
    settings: DataSettings, download: DownloadSettings, held_out: Iterable[pa.Table]
) -> Split:
    """Without the pairs whose premise any split in `held_out` has."""
    splits = [_training_pairs(entry, settings, download) for entry in dict.fromkeys(settings.extra)]
    pairs = pa.concat_tables(split.pairs for split in splits)
    premises = pa.concat_tables(held_out)["premise_id"].combine_chunks()
    kept = pairs.filter(pc.invert(pc.is_in(pairs["premise_id"], premises)))
    if len(kept) < len(pairs):
        say(f"Left out {len(pairs) - len(kept):,} extra pairs whose premise is in dev or test.")
    return Split(kept, sum(split.unlabelled for split in splits))


def _training_pairs(entry: str, settings: DataSettings, download: DownloadSettings) -> Split:
    if entry in CORPORA:
        return read_known(entry, download, [TRAIN])[TRAIN]
    own = DataSettings(folder=entry, encoding=settings.encoding)
    try:
        return read_folder(own)[0][TRAIN]
    except InputError as error:
        raise InputError(
            f"{error} (data.columns and data.labels do not apply to data.extra.)"
        ) from None
