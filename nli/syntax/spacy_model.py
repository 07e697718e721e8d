"""spaCy's en_core_web_lg, which holds both a parser and GloVe vectors."""

import shutil
from pathlib import Path

from nli.core.download import Archive, DownloadSettings, cached_folder, fetch

MODEL = "en_core_web_lg-3.8.0"


def spacy_archive(download: DownloadSettings) -> Archive:
    from rattler import Channel

    file_name = f"spacy-model-{MODEL}-pyhd8ed1ab_0.conda"
    url = f"{Channel('conda-forge').base_url}noarch/{file_name}"
    sha256 = "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5"
    return download.resolve(Archive("spacy", file_name, url, sha256))


def fetch_spacy_model(download: DownloadSettings) -> Path:
    """The folder that `spacy.load` takes."""
    archive = spacy_archive(download)

    def unpack(folder: Path) -> None:
        from rattler.package_streaming import extract

        package = folder / "package"
        extract(fetch(archive, download), package)
        (package / "site-packages" / "en_core_web_lg" / MODEL).rename(folder / MODEL)
        shutil.rmtree(package)

    return cached_folder(f"spacy/{archive.sha256[:12]}", unpack) / MODEL
