"""XNLI's files, in which each pair appears once in each of 15 languages."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from nli.core.download import DownloadSettings, fetch
from nli.corpus.archives import XNLI, XNLI_MT
from nli.corpus.columns import LABELLED, Columns
from nli.corpus.folder import one_file
from nli.corpus.records import Record, read_records
from nli.corpus.sampling import by_premise
from nli.corpus.settings import XnliSettings
from nli.corpus.sources import open_zip
from nli.errors import InputError
from nli.formats.rows import File

PARTS = ("dev", "test")
Languages = dict[str, dict[str, Record]]  # each language's rows, by pairID


def xnli_files(settings: XnliSettings, download: DownloadSettings) -> dict[str, Path]:
    """Where each part is, and as `<part>.en` its official translation if that is needed."""
    names = [*PARTS] if settings.languages else []
    if settings.translator == "official" and settings.foreign:
        names += [f"{part}.en" for part in PARTS]
    if settings.folder is not None:
        return {x: one_file(Path(settings.folder), x, f"xnli.{x}.*", "xnli") for x in names}
    archives = {name: XNLI_MT if name.endswith(".en") else XNLI for name in names}
    paths = {archive: fetch(archive, download) for archive in dict.fromkeys(archives.values())}
    return {name: paths[archive] for name, archive in archives.items()}


def read_languages(path: Path, name: str, languages: Sequence[str]) -> Languages:
    if path.suffix != ".zip":
        return _group(path, languages)
    with open_zip(path) as root:
        folder = "XNLI-MT-1.0/xnli" if name.endswith(".en") else "XNLI-1.0"
        return _group(root / folder / f"xnli.{name}.jsonl", languages)


def _group(file: File, languages: Sequence[str]) -> Languages:
    found: Languages = {language: {} for language in languages}
    for record in read_records(file, Columns((*LABELLED, "language", "pair_id"))):
        fields = record.fields
        rows = found.get(str(fields["language"]).strip().lower())
        if rows is None:
            continue
        if (pair_id := str(fields["pair_id"]).strip()) in rows:
            raise InputError(f"{record.place}: its language has that pairID already. Mend it.")
        rows[pair_id] = record
    for language, rows in found.items():
        if not rows:
            raise InputError(f"{file} has no pairs in {language}. Use XNLI's whole file.")
    return found


def sample_ids(english: dict[str, Record], limit: int | None, seed: int) -> list[str]:
    """The pairs to evaluate. They are drawn from the English side, and so serve every language."""
    premises = [str(record.fields["premise"]) for record in english.values()]
    return list(compress(english, by_premise(premises, limit or len(english), seed)))


def select(rows: dict[str, Record], ids: Sequence[str], place: str) -> list[Record]:
    if missing := [pair_id for pair_id in ids if pair_id not in rows]:
        raise InputError(
            f"{place} lacks {len(missing)} of the English pairs, such as pairID {missing[0]}. "
            "Use XNLI's whole file."
        )
    return [rows[pair_id] for pair_id in ids]
