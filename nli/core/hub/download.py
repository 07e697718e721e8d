"""Downloading the files of Hugging Face models, and pinning each model to one commit.

In this module, a model's `name` is either a local folder, which is used as it is, or a name on the
hub: `owner/model` or `owner/model@revision`. Its `role` is the word by which error messages refer
to it, such as "teacher".

The configuration, the tokenizer and the weights are downloaded separately, each when it is first
needed. transformers is only ever given a folder, so it makes no requests of its own.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from nli.core.cache import cache_root, writing_to_cache
from nli.core.files import fingerprint, write_text
from nli.core.hub.errors import download_failure, refusal
from nli.core.hub.quiet import download_bar
from nli.errors import InputError

# A transformers model has config.json, and a model saved by this project has model.json.
CONFIGURATIONS = ("config.json", "model.json")
# These patterns match the configuration, the tokenizer's files and the model card.
SMALL_FILES = ("*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.tokenizer", "README.md")
SAFETENSORS = ("model.safetensors", "model*-of-*.safetensors")
COMMIT_LENGTH = 40  # hexadecimal digits
PICKLES = ("pytorch_model.bin", "pytorch_model-*-of-*.bin")


def split_revision(name: str) -> tuple[str, str | None]:
    """Split `name` at its @ into the model and the revision, which is None if there is none."""
    if Path(name).is_dir():
        return name, None
    model, _, revision = name.partition("@")
    return model, revision or None


def public_name(name: str) -> str:
    """Return `name` in a form that is safe to record in files that may be shared.

    An absolute path would reveal the user's name and folders, so only its last part is kept.
    """
    return Path(name).name if Path(name).is_absolute() else name


def local_files(name: str) -> list[Path]:
    """Return the files directly in the folder `name`, sorted. A name on the hub has none."""
    return sorted(filter(Path.is_file, Path(name).glob("*")))


def pinned_name(name: str, role: str, lock: Path | None = None) -> str:
    """Return `owner/model@commit`, with the commit that the model had when it was first used.

    Pinning keeps results the same when a model's owner updates it.

    Args:
        name: The model's name. A folder, or a name with a full commit, is returned unchanged.
        role: The word for the model in error messages.
        lock: The file that records each model's commit. The default is `hub.lock` in the cache.
    """
    model, revision = split_revision(name)
    if Path(name).is_dir() or len(revision or "") == COMMIT_LENGTH:
        return name
    lock = lock or cache_root() / "hub.lock"
    try:
        # A model that is already pinned needs no writing, so it works with a read-only cache.
        commit = _pinned_commit(name, lock) or _pin(name, role, lock)
    except OSError as error:
        raise InputError(
            f"The revision of {name} cannot be recorded in {lock} ({error.strerror}). "
            "Make that file and its folder writable."
        ) from None
    return f"{model}@{commit}"


def _lock_text(lock: Path) -> str:
    return lock.read_text("utf-8") if lock.exists() else ""


def _pinned_commit(name: str, lock: Path) -> str | None:
    """Return the commit on the lock file's line "<name> <commit>", if there is such a line."""
    return dict(re.findall(r"(?m)^(\S+) ([0-9a-f]{40})\b", _lock_text(lock))).get(name)


def _pin(name: str, role: str, lock: Path) -> str:
    """Look up the model's current commit, add it to the lock file, and return it."""
    from filelock import FileLock

    mutex = FileLock(cache_root() / "locks" / fingerprint(str(lock.absolute())))
    with ExitStack() as held:
        with writing_to_cache():
            held.enter_context(mutex)
        commit = _pinned_commit(name, lock)  # Another process may have pinned it meanwhile.
        if not commit:
            # Hugging Face's cache names a model's folder after its commit.
            commit = download_configuration(name, role).name
            write_text(lock, f"{_lock_text(lock).rstrip()}\n{name} {commit}\n".lstrip())
        return commit


def download_configuration(name: str, role: str) -> Path:
    """Download the configuration and any model card of the model `name`, and return its folder."""
    folder = _fetch(name, role, [*CONFIGURATIONS, "README.md"])
    if not _has_any(folder, CONFIGURATIONS):
        raise refusal(name, role, "it has no config.json. Name a model in transformers' layout.")
    return folder


def download_model(name: str, role: str, *more_patterns: str) -> Path:
    """Download a model's configuration, tokenizer and safetensors, and return its folder.

    No code or pickle is downloaded. The only subfolder that is downloaded is `encoder/`, which a
    model saved by this project may have.

    Args:
        name: The model's name.
        role: The word for the model in error messages.
        *more_patterns: Glob patterns of further files to download.
    """
    folder = _fetch(
        name,
        role,
        [*SMALL_FILES, *SAFETENSORS, "weights.safetensors", "graph.onnx", *more_patterns],
    )
    if (folder / "model.json").is_file():
        encoder_files = [f"encoder/{pattern}" for pattern in SMALL_FILES]
        _fetch(name, role, ["model.json", *encoder_files], subfolders=True)
    return folder


def _fetch(name: str, role: str, patterns: Sequence[str], subfolders: bool = False) -> Path:
    """Download the model's files that match `patterns`, and return its folder.

    If the name includes a commit and the files are already cached, no request is made.
    """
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
    """Download the configuration and tokenizer of the model `name`, and return its folder."""
    return _fetch(name, role, SMALL_FILES)


def download_weights(name: str, role: str, pickles: bool) -> Path:
    """Download a model's weights, configuration and tokenizer, and return its folder.

    Args:
        name: The model's name.
        role: The word for the model in error messages.
        pickles: Whether to accept pickled weights if the model has no safetensors.
    """
    folder = _fetch(name, role, [*SMALL_FILES, *SAFETENSORS])
    if _has_any(folder, SAFETENSORS):
        return folder
    if not pickles:
        raise InputError(
            f"The {role} {name} has no weights as safetensors, and a pickle could run code. "
            "Choose another model, or convert its weights to safetensors."
        )
    return _fetch(name, role, [*SMALL_FILES, *PICKLES])
