"""Downloading a file, checking it, and keeping it in the user's cache (`nli.core.cache`)."""

import sys
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import Field

from nli.core import program
from nli.core.cache import cache_root, is_write_failure, writing_to_cache
from nli.core.files import file_hash, fingerprint
from nli.core.settings import Settings
from nli.errors import InputError


@dataclass(frozen=True)
class Archive:
    """A file that can be downloaded, and what is needed to check a copy of it.

    Attributes:
        name: The file's key in the setting `download.sources`.
        file_name: The name of a local copy.
        url: The official address.
        sha256: The file's checksum, or an empty string if its makers publish none.
        rows: The number of lines in a JSON Lines file that has no checksum. A file that has
            neither a checksum nor this count must be a zip, and is checked by the zip's own CRCs.
    """

    name: str
    file_name: str
    url: str
    sha256: str
    rows: int = 0

    def is_intact(self, path: Path) -> bool:
        """Return whether the file at `path` is a complete and undamaged copy."""
        if self.sha256:
            return file_hash(path) == self.sha256
        if self.rows:
            lines = path.read_bytes().strip().splitlines()
            return len(lines) == self.rows and lines[-1].endswith(b"}")
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError):
            return False

    @property
    def fault(self) -> str:
        """A clause for an error message that says why a copy failed `is_intact`."""
        if self.sha256:
            return f"its sha256 is not {self.sha256}"
        if self.rows:
            return f"it does not have {self.rows:,} whole rows"
        return "it is not an intact zip file"


class ArchiveMirror(Settings):
    """Another address from which to download an archive.

    Attributes:
        url: The address.
        sha256: The checksum of the file there, needed only if it differs from the official file.
    """

    url: str
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")


class DownloadSettings(Settings):
    """The `download` section of params.yaml, which says where archives come from.

    Attributes:
        folder: A folder of downloaded archives to use in place of the network.
        retries: The number of further attempts after a download fails.
        sources: Other addresses for archives, by `Archive.name`.
    """

    folder: str | None = None
    retries: int = Field(default=3, ge=0)
    sources: dict[str, ArchiveMirror] = Field(default_factory=dict)

    def refuse_unknown_sources(self, archive_names: Collection[str]) -> None:
        """Check that each key of `sources` is one of `archive_names`.

        This package does not know which archives exist, so the settings class that holds the
        `download` section calls this from a validator.

        Raises:
            ValueError: A key is unknown. Its arguments are the two that `Settings` describes.
        """
        for name in self.sources:
            if name not in archive_names:
                raise ValueError(
                    f"download.sources.{name}",
                    f"is not the name of a download. Use one of: {', '.join(archive_names)}.",
                )

    def resolve(self, archive: Archive) -> Archive:
        """Return `archive` with the address and checksum that `sources` gives for it, if any."""
        if mirror := self.sources.get(archive.name):
            return replace(archive, url=mirror.url, sha256=mirror.sha256 or archive.sha256)
        return archive


def fetch(archive: Archive, settings: DownloadSettings) -> Path:
    """Return the path of a checked local copy of `archive`.

    The copy is in `settings.folder` if that is set. Otherwise it is in the cache, and is
    downloaded first if it is missing or damaged.

    Raises:
        InputError: No intact copy could be found or downloaded, or the cache cannot be written.
    """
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
    if not archive.is_intact(path):
        raise InputError(
            f"{path} is corrupt or incomplete: {archive.fault}. "
            f"Download it again from {archive.url}"
        )
    return path


def _download(archive: Archive, retries: int) -> Path:
    """Return the cache's copy of the archive, and download it first unless it is intact."""
    import pooch

    def download_and_check(url: str, draft: str, downloads: pooch.Pooch) -> None:
        pooch.HTTPDownloader(progressbar=sys.stderr.isatty())(url, draft, downloads)
        if not archive.sha256 and not archive.is_intact(Path(draft)):
            raise ValueError(archive.fault)  # pooch raises the same for a wrong checksum.

    downloads = pooch.create(
        path=cache_root() / "archives" / (archive.sha256 or fingerprint(archive.url))[:12],
        base_url="",
        registry={archive.file_name: f"sha256:{archive.sha256}" if archive.sha256 else None},
        urls={archive.file_name: archive.url},
        retry_if_failed=retries,
    )
    copy = downloads.abspath / archive.file_name
    if not archive.sha256 and copy.exists() and not archive.is_intact(copy):
        copy.unlink(missing_ok=True)  # pooch notices damage only where it has a checksum.
    logger = pooch.get_logger()
    log_level = logger.level
    try:
        if program.started:
            logger.setLevel("WARNING")
        return Path(downloads.fetch(archive.file_name, downloader=download_and_check))
    except ValueError:
        cause = f"what the server sent is corrupt or incomplete ({archive.fault}). Try again later"
    except OSError as error:
        if is_write_failure(error):
            raise
        cause = f"{failure_cause(error)}. Check the network"
    finally:
        logger.setLevel(log_level)
    raise InputError(
        f"Could not download {archive.url}: {cause}, or put {archive.file_name} "
        "in a folder and set download.folder to it."
    )


def failure_cause(error: Exception) -> str:
    """Return a short clause that says why a download failed with an HTTP client's `error`."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
