"""Downloading and checking spaCy's en_core_web_lg, which holds a parser and GloVe's vectors."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from nli.core.cache import DAMAGE_ERRORS, ChecksumError, open_cached, writing_to_cache
from nli.core.download import Archive, DownloadSettings, fetch
from nli.core.files import fingerprint, read_json, write_json
from nli.errors import InputError
from nli.text.vectors.files import Block

MODEL = "en_core_web_lg-3.8.0"
SHA256 = "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5"
ARCHIVE = Archive("spacy", f"spacy-model-{MODEL}-pyhd8ed1ab_0.conda", "", SHA256)

# The parser's files are small, and are checked at every start. The vectors' are large, and are
# checked only before spaCy loads them or they are converted.
Part = Literal["parser", "vectors"]
FILES: dict[Part, list[str]] = {
    "parser": [
        *("config.cfg", "meta.json", "tokenizer", "vocab/lookups.bin"),
        *("tok2vec/*", "tagger/*", "parser/*", "attribute_ruler/*"),
    ],
    "vectors": ["vocab/*"],
}
CHECKSUMS = "checksums.json"
# Release 0.3.0 stored no checksums, so a folder that it unpacked must match these.
OFFICIAL_CHECKSUMS = {"parser": "c8c1b9d0054d236edc4c", "vectors": "7218cfa6daefc3a08d5f"}


def fetch_spacy_model(download: DownloadSettings, part: Part = "parser") -> Path:
    """Return the folder in the cache that `spacy.load` takes.

    Args:
        download: How to get the model's archive, if the cache lacks the model.
        part: Which of the model's files to check. The model is unpacked again if they are damaged.
    """
    name = f"spacy/{download.resolve(ARCHIVE).sha256[:12]}"
    return open_cached(
        name, lambda folder: _unpack(folder, download), lambda folder: _check(folder / MODEL, part)
    )


def check_spacy_vectors(model: Path) -> Path:
    """Return `model` if its vectors are intact. This is for a caller that cannot download it."""
    try:
        return _check(model, "vectors")
    except DAMAGE_ERRORS:
        with writing_to_cache():
            write_json(model.parent / CHECKSUMS, {})  # The next fetch then unpacks the model.
        raise InputError(
            f"The vectors in {model} are damaged. Run again, and they will be rebuilt."
        ) from None


def read_spacy_vectors(model: Path) -> Iterator[Block]:
    """Yield all the vectors of the spaCy model in the folder `model`, as one block."""
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(model / "vocab")
    rows = vocab.vectors.key2row
    yield vocab.vectors.data, ((vocab.strings[key].encode(), row) for key, row in rows.items())


def _unpack(folder: Path, download: DownloadSettings) -> None:
    from rattler import Channel
    from rattler.exceptions import ExtractError
    from rattler.package_streaming import extract

    url = f"{Channel('conda-forge').base_url}noarch/{ARCHIVE.file_name}"
    archive, package = fetch(replace(ARCHIVE, url=url), download), folder / "package"
    try:
        extract(archive, package)
    except ExtractError as error:  # The archive has been verified, so the disk is at fault.
        raise OSError(" ".join(str(error).split())) from error
    model = (package / "site-packages" / "en_core_web_lg" / MODEL).rename(folder / MODEL)
    shutil.rmtree(package)
    write_json(folder / CHECKSUMS, {part: _checksum(model, part) for part in FILES})


def _check(model: Path, part: Part) -> Path:
    """Return `model` if the files of `part` are as they were unpacked."""
    stored = model.parent / CHECKSUMS
    expected = read_json(stored) if stored.exists() else OFFICIAL_CHECKSUMS
    if _checksum(model, part) != expected[part]:
        raise ChecksumError(f"A file in {model} has changed.")
    return model


def _checksum(model: Path, part: Part) -> str:
    files = (file for pattern in FILES[part] for file in model.glob(pattern))
    # File managers leave hidden files in the folders that they show.
    return fingerprint(sorted(file for file in files if not file.name.startswith(".")))
