"""Writing whole files or none, and naming content by its hash."""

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

DRAFT_PREFIX = ".partial-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to build a file or folder at. It becomes `target` only if the block succeeds.

    It takes the permissions of what it replaces. Only a folder replaces a folder.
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
    """A temporary folder that is removed at whatever instant a signal stops the program.

    `tempfile` makes its folder before it arranges the removal, which leaves a gap.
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
    with replacing(target) as draft:
        draft.mkdir()
        yield draft


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def fingerprint(*parts: Any) -> str:
    """A short name for JSON values and for the content of any paths among them."""
    return hashlib.sha256(json.dumps(parts, default=file_hash).encode()).hexdigest()[:20]


def check_format(path: Path, found: object, newest: int) -> None:
    """Refuse a stored file whose format version this release does not read."""
    if found not in range(1, newest + 1):
        raise InputError(
            f"{path} has format version {found}, and this release reads up to version {newest}. "
            "Upgrade rhd-nli, or make the file again with `dvc repro`."
        )
