"""Challenge sets, which are only ever evaluated on."""

from pathlib import Path

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import BREAKING_NLI, HANS, SNLI_HARD
from nli.corpus.folder import one_file
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL, NON_ENTAILMENT
from nli.corpus.pairs import Split, first_place, read_split
from nli.corpus.settings import ChallengeSettings, DataSettings
from nli.corpus.sources import open_zip
from nli.errors import InputError

ARCHIVES = {"snli_hard": SNLI_HARD, "breaking_nli": BREAKING_NLI, "hans": HANS}


def challenge_files(
    settings: ChallengeSettings, data: DataSettings, download: DownloadSettings
) -> dict[str, Path]:
    """Each chosen set's file: in the user's folder if there is one, else downloaded."""
    if settings.sets and data.corpus == "sample":
        raise InputError(
            "The generated sample resembles the challenge sets' templates, so their scores would "
            "mislead. Choose a real data.corpus, or set challenge.sets to []."
        )
    if settings.folder is None:
        return {name: fetch(ARCHIVES[name], download) for name in settings.sets}
    folder = Path(settings.folder)
    return {x: one_file(folder, x, ARCHIVES[x].file_name, "challenge") for x in settings.sets}


def read_challenge(name: str, file: Path) -> Split:
    if file.suffix == ".zip":
        with open_zip(file) as root:
            return read_split(root / "data/dataset.jsonl")
    split = read_split(file)
    if name == "hans" and (place := first_place(split.pairs, NEUTRAL, CONTRADICTION)):
        raise InputError(
            f"{place}: unknown label for HANS, which has {ENTAILMENT}, {NON_ENTAILMENT}."
        )
    return split
