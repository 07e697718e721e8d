"""The cache that all of a user's workspaces share. A damaged folder in it is built again."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from nli.core.files import DRAFT_PREFIX, replacing_folder
from nli.core.progress import say
from nli.errors import InputError

Opened = TypeVar("Opened")


class ChecksumError(Exception):
    """A file in the cache is no longer as it was written."""


# Opening a damaged folder raises one of these: a file has changed, is missing, or is not the JSON
# that it was.
DAMAGE = ChecksumError, OSError, ValueError, KeyError, TypeError


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rhd-nli")
    return Path(os.environ.get("NLI_CACHE") or default).absolute()


def open_cached(
    name: str, build: Callable[[Path], object], open_folder: Callable[[Path], Opened]
) -> Opened:
    """Return what `open_folder` makes of the cache's folder `name`.

    If it raises an error in `DAMAGE`, one process fills a new folder with `build` while any others
    wait. Nothing is written or locked while the folder is intact, so the cache may be read-only.
    """
    folder = cache_root() / name
    with suppress(*DAMAGE):
        return open_folder(folder)
    from filelock import FileLock

    with writing_to_cache():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            with suppress(*DAMAGE):  # Another process may have built it while this one waited.
                return open_folder(folder)
            _rebuild(folder, build)
    try:
        return open_folder(folder)
    except DAMAGE:
        raise InputError(
            f"{folder} is damaged although it was just built. "
            "Check the disk, or set NLI_CACHE to a folder on another one."
        ) from None


def _rebuild(folder: Path, build: Callable[[Path], object]) -> None:
    """The caller holds the folder's lock, so any draft of it was left by a killed process."""
    for abandoned in list(folder.parent.glob(f"{DRAFT_PREFIX}*/{folder.name}")):
        shutil.rmtree(abandoned.parent, ignore_errors=True)
    if folder.exists():
        say(f"Rebuilding {folder}, which is damaged or was written by an earlier release.")
    if folder.is_file():
        folder.unlink()
    with replacing_folder(folder) as draft:
        build(draft)


@contextmanager
def writing_to_cache() -> Iterator[None]:
    """Report an `OSError` in the block as a fault of the cache, with the remedy."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The cache {cache_root()} cannot be written ({error.strerror or error}). "
            "Set NLI_CACHE to a folder that you can write to and that has free space."
        ) from None


def is_write_failure(error: Exception) -> bool:
    """Whether a download failed because of the disk. Network errors are `OSError`s too."""
    no_room = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
    no_access = errno.EROFS, errno.ENOTDIR, errno.EEXIST
    number = getattr(error, "errno", None)
    return isinstance(error, PermissionError) or number in no_room + no_access
