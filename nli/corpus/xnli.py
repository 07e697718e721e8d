"""Finds and reads the files of the XNLI corpus, which has every pair in each of 15 languages.

A pair has the same id in all languages. XNLI's authors also published machine translations of the
other languages back into English, which this module calls the official translations.
"""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import XNLI, XNLI_MT
from nli.corpus.columns import LABELLED_FIELDS, Columns
from nli.corpus.folder import find_corpus_file
from nli.corpus.records import Record, read_records
from nli.corpus.sampling import sample_exact_size
from nli.corpus.settings import XnliSettings
from nli.corpus.sources import open_zip
from nli.errors import InputError
from nli.formats.rows import File

XNLI_SPLITS = ("dev", "test")  # XNLI's splits.
RecordsByLanguage = dict[str, dict[str, Record]]  # For each language code, the records by pair id.


def xnli_files(settings: XnliSettings, download: DownloadSettings) -> dict[str, Path]:
    """Return the XNLI files that are needed, downloading them unless a folder is set.

    Args:
        settings: The chosen languages and translator, and the folder with the files, if any.
        download: The settings for downloads.

    Returns:
        The file or zip archive for `dev` and `test`, and for `dev.en` and `test.en` if the official
        translations are needed. The result is empty if no language is chosen.
    """
    names = list(XNLI_SPLITS) if settings.languages else []
    if settings.translator == "official" and settings.foreign:
        names += [f"{split}.en" for split in XNLI_SPLITS]
    if settings.folder is not None:
        folder = Path(settings.folder)
        return {name: find_corpus_file(folder, name, f"xnli.{name}.*", "xnli") for name in names}
    archives = {name: XNLI_MT if name.endswith(".en") else XNLI for name in names}
    paths = {archive: fetch(archive, download) for archive in dict.fromkeys(archives.values())}
    return {name: paths[archive] for name, archive in archives.items()}


def read_languages(path: Path, name: str, languages: Sequence[str]) -> RecordsByLanguage:
    """Read one XNLI file, and return its records grouped by language and then by pair id.

    Args:
        path: The file, or the official zip archive that contains it.
        name: Which file it is: `dev`, `test`, `dev.en` or `test.en`.
        languages: The codes of the languages to keep.

    Raises:
        InputError: If one of the languages has no pairs, or has two pairs with the same id.
    """
    if path.suffix != ".zip":
        return _group_by_language(path, languages)
    with open_zip(path) as root:
        folder = "XNLI-MT-1.0/xnli" if name.endswith(".en") else "XNLI-1.0"
        return _group_by_language(root / folder / f"xnli.{name}.jsonl", languages)


def sample_ids(english: dict[str, Record], limit: int | None, seed: int) -> list[str]:
    """Return the ids of the pairs to evaluate on, so that every language uses the same sample.

    Args:
        english: The English records by pair id, from which the sample is drawn.
        limit: The number of pairs to draw, or None for all of them.
        seed: The random seed.
    """
    premises = [str(record.fields["premise"]) for record in english.values()]
    return list(compress(english, sample_exact_size(premises, limit or len(english), seed)))


def select_records(records: dict[str, Record], pair_ids: Sequence[str], place: str) -> list[Record]:
    """Return the records with the given ids in that order, or raise `InputError` if any is absent.

    Args:
        records: One language's records by pair id.
        pair_ids: The ids of the sampled English pairs.
        place: Names the file and the language in the error message.
    """
    if missing := [pair_id for pair_id in pair_ids if pair_id not in records]:
        raise InputError(
            f"{place} lacks {len(missing)} of the English pairs, such as pairID {missing[0]}. "
            "Use XNLI's whole file."
        )
    return [records[pair_id] for pair_id in pair_ids]


def _group_by_language(file: File, languages: Sequence[str]) -> RecordsByLanguage:
    by_language: RecordsByLanguage = {language: {} for language in languages}
    for record in read_records(file, Columns((*LABELLED_FIELDS, "language", "pair_id"))):
        records = by_language.get(str(record.fields["language"]).strip().lower())
        if records is None:
            continue
        if (pair_id := str(record.fields["pair_id"]).strip()) in records:
            raise InputError(
                f"{record.place}: its language has that pairID already. Remove the duplicate "
                "row, or use XNLI's official file."
            )
        records[pair_id] = record
    for language, records in by_language.items():
        if not records:
            raise InputError(f"{file} has no pairs in {language}. Use XNLI's whole file.")
    return by_language
