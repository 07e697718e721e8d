"""Finds and reads challenge sets: test sets that probe known weaknesses of NLI models.

Models are evaluated on these sets and never trained on them.

- `snli_hard`: the SNLI test pairs that a model which sees only the hypothesis gets wrong.
- `breaking_nli`: pairs that differ in one word or phrase, and so test lexical knowledge.
- `hans`: pairs on which guessing from word overlap fails.
- `paws`: paraphrases and non-paraphrases that share most of their words.
- `med`: pairs that test monotonicity reasoning.
"""

from pathlib import Path

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import BREAKING_NLI, HANS, SNLI_HARD
from nli.corpus.folder import find_corpus_file
from nli.corpus.labelling import LabelReader
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL, NON_ENTAILMENT
from nli.corpus.pairs import Split, collect, first_place, read_split, read_with_progress
from nli.corpus.settings import ChallengeSettings, DataSettings
from nli.corpus.sources import open_zip
from nli.errors import InputError

ARCHIVES = {"snli_hard": SNLI_HARD, "breaking_nli": BREAKING_NLI, "hans": HANS}
# The name or glob pattern of each set's official file. PAWS and MED have no confirmed download
# address, so the user must supply their files.
OFFICIAL_FILE_NAMES = {name: archive.file_name for name, archive in ARCHIVES.items()}
OFFICIAL_FILE_NAMES |= {"paws": "paws_dev.*", "med": "MED.tsv"}
# How the labels of these two sets convert to two-way NLI labels. PAWS is a paraphrase task, so its
# conversion is only approximate.
TWO_WAY_LABELS = {
    "paws": {"paraphrase": ENTAILMENT, "different": NON_ENTAILMENT},
    "med": {ENTAILMENT: ENTAILMENT, NEUTRAL: NON_ENTAILMENT, NON_ENTAILMENT: NON_ENTAILMENT},
}
PAWS_CLASS_NAMES = ["different", "paraphrase"]  # PAWS writes these labels as 0 and 1.


def challenge_files(
    settings: ChallengeSettings, data: DataSettings, download: DownloadSettings
) -> dict[str, Path]:
    """Return the file of each chosen challenge set, by the set's name.

    Args:
        settings: The chosen sets. If it names a folder, the files are looked for there. Otherwise
            they are downloaded.
        data: The training corpus, which must not be the generated sample.
        download: The settings for downloads.
    """
    if settings.sets and data.corpus == "sample":
        raise InputError(
            "The generated sample resembles the challenge sets' templates, so their scores would "
            "mislead. Choose a real data.corpus, or set challenge.sets to []."
        )
    if settings.folder is not None:
        folder = Path(settings.folder)
        return {
            name: find_corpus_file(folder, name, OFFICIAL_FILE_NAMES[name], "challenge")
            for name in settings.sets
        }
    for name in settings.sets:
        if name not in ARCHIVES:
            raise InputError(
                f"There is no download of {name}. Put {OFFICIAL_FILE_NAMES[name]} in a "
                "folder with the other sets' files, and set challenge.folder to it."
            )
    return {name: fetch(ARCHIVES[name], download) for name in settings.sets}


def read_challenge(name: str, file: Path) -> Split:
    """Read the challenge set called `name` from `file`, and give its pairs NLI labels."""
    if file.suffix == ".zip":  # Only Breaking NLI comes as a zip archive.
        with open_zip(file) as root:
            return read_split(root / "data/dataset.jsonl")
    if name in TWO_WAY_LABELS:
        return _read_as_two_way(name, file)
    split = read_split(file)
    if name == "hans" and (place := first_place(split.pairs, NEUTRAL, CONTRADICTION)):
        raise InputError(
            f"{place}: unknown label for HANS, which has only {ENTAILMENT} and {NON_ENTAILMENT}. "
            "Use the official HANS file."
        )
    return split


def _read_as_two_way(name: str, file: Path) -> Split:
    to_two_way = TWO_WAY_LABELS[name]
    labelling = LabelReader(PAWS_CLASS_NAMES if name == "paws" else None)
    split = collect(read_with_progress(file), file.name, labelling)
    meanings = {}
    for written, label in labelling.resolve_meanings(list(to_two_way)).items():
        if label not in to_two_way:
            raise InputError(
                f"{labelling.places[written]}: unknown label {written!r}. "
                f"Write one of {', '.join(to_two_way)}."
            )
        meanings[written] = to_two_way[label]
    return split.labelled(meanings)
