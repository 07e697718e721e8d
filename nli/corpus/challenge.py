"""Challenge sets, which are only ever evaluated on."""

from pathlib import Path

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import BREAKING_NLI, HANS, SNLI_HARD
from nli.corpus.folder import one_file
from nli.corpus.labelling import Labelling
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL, NON_ENTAILMENT
from nli.corpus.pairs import Split, collect, first_place, read_split, reading
from nli.corpus.settings import ChallengeSettings, DataSettings
from nli.corpus.sources import open_zip
from nli.errors import InputError

ARCHIVES = {"snli_hard": SNLI_HARD, "breaking_nli": BREAKING_NLI, "hans": HANS}
# No address of the last two is confirmed, so they are never downloaded.
OFFICIAL_NAMES = {name: archive.file_name for name, archive in ARCHIVES.items()}
OFFICIAL_NAMES |= {"paws": "paws_dev.*", "med": "MED.tsv"}
# What these sets write for their two labels. PAWS's are only roughly NLI's.
TWO_WAY = {
    "paws": {"paraphrase": ENTAILMENT, "different": NON_ENTAILMENT},
    "med": {ENTAILMENT: ENTAILMENT, NEUTRAL: NON_ENTAILMENT, NON_ENTAILMENT: NON_ENTAILMENT},
}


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
        if missing := [name for name in settings.sets if name not in ARCHIVES]:
            raise InputError(
                f"There is no download of {missing[0]}. Put {OFFICIAL_NAMES[missing[0]]} in a "
                "folder with the other sets' files, and set challenge.folder to it."
            )
        return {name: fetch(ARCHIVES[name], download) for name in settings.sets}
    folder = Path(settings.folder)
    return {x: one_file(folder, x, OFFICIAL_NAMES[x], "challenge") for x in settings.sets}


def read_challenge(name: str, file: Path) -> Split:
    if file.suffix == ".zip":
        with open_zip(file) as root:
            return read_split(root / "data/dataset.jsonl")
    if meanings := TWO_WAY.get(name):
        labelling = Labelling(["different", "paraphrase"] if name == "paws" else None)
        split = collect(reading(file), file.name, labelling)
        written = labelling.settle(list(meanings))
        for text in (text for text, label in written.items() if label not in meanings):
            raise InputError(
                f"{labelling.places[text]}: unknown label {text!r}. "
                f"Write one of {', '.join(meanings)}."
            )
        return split.labelled({text: meanings[label] for text, label in written.items()})
    split = read_split(file)
    if name == "hans" and (place := first_place(split.pairs, NEUTRAL, CONTRADICTION)):
        raise InputError(
            f"{place}: unknown label for HANS, which has {ENTAILMENT}, {NON_ENTAILMENT}."
        )
    return split
