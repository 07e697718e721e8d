"""Checksummed downloads into a cache that all of a user's workspaces share."""

import sys
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from nli.core import program
from nli.core.cache import cache_root, is_write_failure, open_cached, writing_to_cache
from nli.core.files import file_hash, fingerprint
from nli.core.settings import Settings
from nli.errors import InputError

ArchiveName = Literal[
    "snli",
    "multinli",
    "multinli_tags",
    "xnli",
    "xnli_mt",
    "glove",
    "spacy",
    "snli_hard",
    "breaking_nli",
    "hans",
]


@dataclass(frozen=True)
class Archive:
    name: ArchiveName
    file_name: str
    url: str
    sha256: str  # empty if none is published; a zip is then checked by its own sums
    rows: int = 0  # and a JSON Lines file by this count

    def is_whole(self, path: Path) -> bool:
        if self.sha256:
            return file_hash(path) == self.sha256
        if not self.rows:
            try:
                with zipfile.ZipFile(path) as archive:
                    return archive.testzip() is None
            except (zipfile.BadZipFile, zlib.error, EOFError, OSError):
                return False
        lines = path.read_bytes().strip().splitlines()
        return len(lines) == self.rows and lines[-1].endswith(b"}")

    @property
    def fault(self) -> str:
        """What is wrong with a copy that is not whole."""
        if self.sha256:
            return f"its sha256 is not {self.sha256}"
        return f"it does not have {self.rows:,} whole rows" if self.rows else "it is no whole zip"


class Source(Settings):
    """Another address for an archive. A checksum is needed only if its content differs."""

    url: str
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")


class DownloadSettings(Settings):
    folder: str | None = None
    retries: int = Field(default=3, ge=0)
    sources: dict[ArchiveName, Source] = Field(default_factory=dict)

    def resolve(self, archive: Archive) -> Archive:
        """The archive as `sources` redefines it."""
        if source := self.sources.get(archive.name):
            return replace(archive, url=source.url, sha256=source.sha256 or archive.sha256)
        return archive


def cached_folder(name: str, build: Callable[[Path], object]) -> Path:
    """The cache's folder `name`, which `build` fills if it is missing. It is not checked."""
    return open_cached(name, build, lambda folder: folder.resolve(strict=True))


def fetch(archive: Archive, settings: DownloadSettings) -> Path:
    """A verified local copy: from `settings.folder` if that is set, else by way of the cache."""
    archive = settings.resolve(archive)
    if settings.folder is None:
        with writing_to_cache():
            return _download(archive, settings.retries)
    path = Path(settings.folder, archive.file_name)
    if not path.is_file():
        raise InputError(
            f"{path} is missing. Put a copy of {archive.url} there, "
            "or set download.folder to null to use the network."
        )
    if not archive.is_whole(path):
        raise InputError(
            f"{path} is corrupt or incomplete: {archive.fault}. "
            f"Download it again from {archive.url}"
        )
    return path


def _download(archive: Archive, retries: int) -> Path:
    import pooch

    def download(url: str, draft: str, store: pooch.Pooch) -> None:
        pooch.HTTPDownloader(progressbar=sys.stderr.isatty())(url, draft, store)
        if not archive.sha256 and not archive.is_whole(Path(draft)):
            raise ValueError(archive.fault)  # as pooch does for a wrong checksum

    if program.started:
        pooch.get_logger().setLevel("WARNING")
    store = pooch.create(
        path=cache_root() / "archives" / (archive.sha256 or fingerprint(archive.url))[:12],
        base_url="",
        registry={archive.file_name: f"sha256:{archive.sha256}" if archive.sha256 else None},
        urls={archive.file_name: archive.url},
        retry_if_failed=retries,
    )
    copy = store.abspath / archive.file_name
    if not archive.sha256 and copy.exists() and not archive.is_whole(copy):
        copy.unlink(missing_ok=True)  # pooch notices damage only where it has a checksum.
    try:
        return Path(store.fetch(archive.file_name, downloader=download))
    except ValueError:
        cause = f"what the server sent is corrupt or incomplete ({archive.fault}). Try again later"
    except OSError as error:
        if is_write_failure(error):
            raise
        cause = f"{failure_cause(error)}. Check the network"
    raise InputError(
        f"Could not download {archive.url}: {cause}, or put {archive.file_name} "
        "in a folder and set download.folder to it."
    )


def failure_cause(error: Exception) -> str:
    """A few words in place of an HTTP client's nested message."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
