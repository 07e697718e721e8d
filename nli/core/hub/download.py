"""Hugging Face models, by a folder or by `owner/name@revision`.

Files are downloaded in steps, each when it is first needed: the configuration, the tokenizer and
the weights. transformers is only ever given a folder, so it makes no requests of its own.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from nli.core.cache import cache_root
from nli.core.files import fingerprint, write_text
from nli.core.hub.errors import download_failure, refusal
from nli.core.hub.quiet import download_bar
from nli.errors import InputError

CONFIGURATIONS = ("config.json", "model.json")  # transformers' models have one, and ours the other
SMALL_FILES = ("*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.tokenizer", "README.md")
SAFETENSORS = ("model.safetensors", "model*-of-*.safetensors")
PICKLES = ("pytorch_model.bin", "pytorch_model-*-of-*.bin")


def split_revision(name: str) -> tuple[str, str | None]:
    model, _, revision = name.partition("@")
    return (name, None) if Path(name).is_dir() else (model, revision or None)


def public_name(name: str) -> str:
    """For what is shared. A whole path would give away its user's name and folders."""
    return Path(name).name if Path(name).is_absolute() else name


def local_files(name: str) -> list[Path]:
    return sorted(filter(Path.is_file, Path(name).glob("*")))


def pinned_name(name: str, role: str, lock: Path | None = None) -> str:
    """The name with the commit that it had when `lock`, or else the cache, first met it."""
    model, revision = split_revision(name)
    if Path(name).is_dir() or len(revision or "") == 40:
        return name
    lock = lock or cache_root() / "hub.lock"
    try:
        # A model that is already pinned needs no writing, so it works with a read-only cache.
        commit = _pinned_commit(name, lock) or _pin(name, role, lock)
    except OSError as error:
        raise InputError(
            f"The revision of {name} cannot be recorded in {lock} ({error.strerror}). Make that "
            f"file and the cache {cache_root()} writable, or set NLI_CACHE to another folder."
        ) from None
    return f"{model}@{commit}"


def _lock_text(lock: Path) -> str:
    return lock.read_text("utf-8") if lock.exists() else ""


def _pinned_commit(name: str, lock: Path) -> str | None:
    return dict(re.findall(r"(?m)^(\S+) ([0-9a-f]{40})\b", _lock_text(lock))).get(name)


def _pin(name: str, role: str, lock: Path) -> str:
    from filelock import FileLock

    with FileLock(cache_root() / "locks" / fingerprint(str(lock.absolute()))):
        commit = _pinned_commit(name, lock)  # Another process may have pinned it meanwhile.
        if not commit:
            # Hugging Face's cache names a model's folder after its commit.
            commit = download_configuration(name, role).name
            write_text(lock, f"{_lock_text(lock).rstrip()}\n{name} {commit}\n".lstrip())
        return commit


def download_configuration(name: str, role: str) -> Path:
    """The model's folder, with at least its configuration and any card in it."""
    folder = _fetch(name, role, [*CONFIGURATIONS, "README.md"])
    if not _has_any(folder, CONFIGURATIONS):
        raise refusal(name, role, "it has no config.json. Name a model in transformers' layout.")
    return folder


def download_model(name: str, role: str, *more: str) -> Path:
    """A folder with its configuration, vocabulary and safetensors, and no code or pickle.

    The only subfolder that is fetched is `encoder/`, which one of our own models may have.
    """
    folder = _fetch(name, role, [*SMALL_FILES, *SAFETENSORS, "weights.safetensors", *more])
    if (folder / "model.json").is_file():
        _fetch(name, role, ["model.json", *(f"encoder/{x}" for x in SMALL_FILES)], subfolders=True)
    return folder


def _fetch(name: str, role: str, patterns: Sequence[str], subfolders: bool = False) -> Path:
    """The model's folder, with the files that match. Cached files of a commit need no request."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    model, revision = split_revision(name)
    try:
        folder = snapshot_download(
            model,
            revision=revision,
            allow_patterns=list(patterns),
            ignore_patterns=None if subfolders else "*/*",
            tqdm_class=download_bar(),
        )
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise refusal(name, role, download_failure(error)) from None
    return Path(folder)


def _has_any(folder: Path, patterns: Sequence[str]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def download_tokenizer(name: str, role: str) -> Path:
    """The model's folder, with its configuration and its tokenizer's files."""
    return _fetch(name, role, SMALL_FILES)


def download_weights(name: str, role: str, pickles: bool) -> Path:
    """The model's folder with its weights. A pickle is fetched only if there is nothing else."""
    folder = _fetch(name, role, [*SMALL_FILES, *SAFETENSORS])
    if _has_any(folder, SAFETENSORS):
        return folder
    if not pickles:
        raise InputError(
            f"The {role} {name} has no weights as safetensors, and a pickle could run code. "
            "Choose another, or convert it."
        )
    return _fetch(name, role, [*SMALL_FILES, *PICKLES])
