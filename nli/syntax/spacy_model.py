"""spaCy's en_core_web_lg, which holds both a parser and GloVe vectors."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nli.core.download import Archive, DownloadSettings, cached_folder, fetch
from nli.core.vectors import Block

MODEL = "en_core_web_lg-3.8.0"
SHA256 = "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5"
ARCHIVE = Archive("spacy", f"spacy-model-{MODEL}-pyhd8ed1ab_0.conda", "", SHA256)


def fetch_spacy_model(download: DownloadSettings) -> Path:
    """The folder that `spacy.load` takes."""

    def unpack(folder: Path) -> None:
        from rattler import Channel
        from rattler.package_streaming import extract

        archive = replace(
            ARCHIVE, url=f"{Channel('conda-forge').base_url}noarch/{ARCHIVE.file_name}"
        )
        package = folder / "package"
        extract(fetch(archive, download), package)
        (package / "site-packages" / "en_core_web_lg" / MODEL).rename(folder / MODEL)
        shutil.rmtree(package)

    return cached_folder(f"spacy/{download.resolve(ARCHIVE).sha256[:12]}", unpack) / MODEL


def read_spacy_vectors(model: Path) -> Iterator[Block]:
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(model / "vocab")
    rows = vocab.vectors.key2row
    yield vocab.vectors.data, ((vocab.strings[key].encode(), row) for key, row in rows.items())
