"""The user's cache folder, which holds downloads and the files that are converted from them.

All of a user's projects share the cache. An entry that is found to be damaged is built again.
"""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nli.core.files import DRAFT_PREFIX, replacing_folder
from nli.core.progress import say
from nli.errors import InputError


class ChecksumError(Exception):
    """A file in the cache does not match the checksum that was recorded for it."""


# The exceptions that opening a damaged folder can raise, because a file in it has changed, is
# missing, or does not hold the expected JSON.
DAMAGE_ERRORS = ChecksumError, OSError, ValueError, KeyError, TypeError


def cache_root() -> Path:
    """Return the cache folder: `NLI_CACHE` if that is set, or else `rhd-nli` in the usual place."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rhd-nli")
    return Path(os.environ.get("NLI_CACHE") or default).absolute()


def open_cached[Opened](
    name: str, build: Callable[[Path], object], open_folder: Callable[[Path], Opened]
) -> Opened:
    """Open a folder in the cache, and build it first if it is missing or damaged.

    One process builds the folder while any others wait. Nothing is written or locked while the
    folder is intact, so the cache may then be read-only.

    Args:
        name: The folder's path, relative to the cache.
        build: A function that fills the empty folder that it is given.
        open_folder: A function that reads the folder. It must raise one of the exceptions in
            `DAMAGE_ERRORS` if the folder is missing or damaged.

    Returns:
        The value that `open_folder` returns.

    Raises:
        InputError: The cache cannot be written, or the newly built folder is damaged too.
    """
    folder = cache_root() / name
    with suppress(*DAMAGE_ERRORS):
        return open_folder(folder)
    from filelock import FileLock

    with writing_to_cache():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            with suppress(
                *DAMAGE_ERRORS
            ):  # Another process may have built it while this one waited.
                return open_folder(folder)
            _rebuild(folder, build)
    try:
        return open_folder(folder)
    except DAMAGE_ERRORS:
        raise InputError(
            f"{folder} is damaged although it was just built. "
            "Check the disk, or set NLI_CACHE to a folder on another one."
        ) from None


def _rebuild(folder: Path, build: Callable[[Path], object]) -> None:
    """Replace `folder` with a newly built one. The caller must hold the folder's lock."""
    # No other process is building the folder, so any draft of it was left by a killed one.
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
    """Turn an `OSError` in the block into an `InputError` about an unwritable cache."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The cache {cache_root()} cannot be written ({error.strerror or error}). "
            "Set NLI_CACHE to a folder that you can write to and that has free space."
        ) from None


def is_write_failure(error: Exception) -> bool:
    """Return whether `error` comes from the disk, and not from the network.

    The type of the exception does not tell, because network errors are `OSError`s too.
    """
    no_room = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
    no_access = errno.EROFS, errno.ENOTDIR, errno.EEXIST
    error_number = getattr(error, "errno", None)
    return isinstance(error, PermissionError) or error_number in no_room + no_access
