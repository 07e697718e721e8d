"""Writing files atomically, reading JSON, and hashing content.

A file or folder is first written as a draft in a temporary folder beside its destination, and is
renamed when it is complete. An error or an interruption therefore never leaves half a file.
"""

import atexit
import hashlib
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from nli.core import program
from nli.errors import InputError

DRAFT_PREFIX = ".partial-"  # The name of every temporary folder for a draft starts with this.


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path for a draft file or folder, which becomes `target` if the block succeeds.

    If `target` exists, the draft takes its permissions. A folder can be replaced only by a folder.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with _scratch_folder(target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        program.stop_if_asked()
        if target.exists():
            shutil.copymode(target, draft)
        old = Path(scratch, f"old-{target.name}")
        try:
            if target.is_dir() and draft.is_dir():
                target.rename(old)
            draft.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a temporary folder in `parent`, which is removed even if a signal stops the program.

    `tempfile` creates its folder before it arranges the removal, so a signal that arrives between
    those two steps would leave the folder behind.
    """
    folder = parent / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
    remove = partial(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(remove)  # A signal can interrupt the removal below, too.
    try:
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        remove()
        atexit.unregister(remove)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """Yield an empty draft folder, which becomes `target` if the block succeeds."""
    with replacing(target) as draft:
        draft.mkdir()
        yield draft


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, as UTF-8 with Unix line endings."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    """Write `value` to `path` atomically, as indented JSON. NaN and infinity are refused."""
    write_text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    """Return the value in the JSON file at `path`."""
    return json.loads(path.read_bytes())


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    """Return the hexadecimal digest of the file at `path`, by hashlib's `algorithm`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def fingerprint(*parts: Any) -> str:
    """Return a hash of `parts` as 20 hexadecimal digits, for use as a cache key or a checksum.

    The parts are JSON values, and may contain `Path`s. A path stands for the content of its file.
    """
    return hashlib.sha256(json.dumps(parts, default=file_hash).encode()).hexdigest()[:20]


def check_format(path: Path, found: object, newest: int) -> None:
    """Raise `InputError` unless this release can read a stored file's format version.

    Args:
        path: The file, which the message names.
        found: The version that the file states, or None if it states none.
        newest: The newest version that this release reads. It reads every version from 1 on.
    """
    if found not in range(1, newest + 1):
        raise InputError(
            f"{path} has format version {found}, and this release reads up to version {newest}. "
            "Upgrade rhd-nli, or make the file again with `dvc repro`."
        )
