"""Hugging Face models, by a folder or by `owner/name@revision`.

Files are downloaded in steps, each when it is first needed: the configuration, the tokenizer and
the weights. transformers is only ever given a folder, so it makes no requests of its own.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from nli.core.download import cache_root
from nli.core.files import fingerprint, write_text
from nli.core.hub_errors import download_failure, first_line, refusal
from nli.core.hub_inputs import correct_tokenizer
from nli.core.hub_inputs import longest_input as longest_input
from nli.core.hub_quiet import download_bar, quiet_transformers
from nli.errors import InputError

CONFIGURATIONS = ("config.json", "model.json")  # transformers' models have one, and ours the other
SMALL_FILES = ("*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.tokenizer", "README.md")
SAFETENSORS = ("model.safetensors", "model*-of-*.safetensors")
PICKLES = ("pytorch_model.bin", "pytorch_model-*-of-*.bin")
FEWEST_PIECES = 10  # A vocabulary that transformers makes up has little but its special tokens.


def split_revision(name: str) -> tuple[str, str | None]:
    model, _, revision = name.partition("@")
    return (name, None) if Path(name).is_dir() else (model, revision or None)


def public_name(name: str) -> str:
    """For what is shared. A whole path would give away its user's name and folders."""
    return Path(name).name if Path(name).is_absolute() else name


def local_files(name: str) -> list[Path]:
    return sorted(filter(Path.is_file, Path(name).glob("*")))


def pinned(name: str, role: str, lock: Path | None = None) -> str:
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
    with FileLock(cache_root() / "locks" / fingerprint(str(lock.absolute()))):
        commit = _pinned_commit(name, lock)  # Another process may have pinned it meanwhile.
        if not commit:
            commit = configuration(name, role).name  # The cache names a folder by its commit.
            write_text(lock, f"{_lock_text(lock).rstrip()}\n{name} {commit}\n".lstrip())
        return commit


def configuration(name: str, role: str) -> Path:
    """The model's folder, with at least its configuration and any card in it."""
    folder = _fetch(name, role, [*CONFIGURATIONS, "README.md"])
    if not _has_any(folder, CONFIGURATIONS):
        raise refusal(name, role, "it has no config.json. Name a model in transformers' layout.")
    return folder


def snapshot(name: str, role: str, *more: str) -> Path:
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


def load(kind: str, name: str, role: str, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes. No code from the model's files is run."""
    import transformers

    if kind == "AutoConfig":
        folder = configuration(name, role)
    elif kind == "AutoTokenizer":
        folder = _fetch(name, role, SMALL_FILES)
    else:
        folder = _weights(name, role, pickles=not options.get("use_safetensors"))
    try:
        with quiet_transformers():
            loader = getattr(transformers, kind).from_pretrained
            return loader(str(folder), local_files_only=True, trust_remote_code=False, **options)
    except Exception as error:  # The tokenizers' errors and the weights' share no base class.
        reason = f"transformers could not read its files ({first_line(error)})."
        raise refusal(name, role, f"{reason} Copy them again, or choose another model.") from None


def _weights(name: str, role: str, pickles: bool) -> Path:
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


def load_tokenizer(name: str, role: str, config: Any) -> Any:
    """A tokenizer that gives the inputs that the model was trained with."""
    tokenizer = load("AutoTokenizer", name, role)
    if len(tokenizer) - len(tokenizer.all_special_ids) < FEWEST_PIECES:
        reason = (
            "it has no tokenizer files, so it could not read any word. "
            "Add them with the tokenizer's `save_pretrained`, or choose another model."
        )
        raise refusal(name, role, reason)
    correct_tokenizer(tokenizer, config)
    return tokenizer


def load_model(kind: str, name: str, role: str, unused: Sequence[str] = (), **options: Any) -> Any:
    """A model with all its trained weights, except perhaps those of the `unused` modules."""
    options |= {"output_loading_info": True, "ignore_mismatched_sizes": True}
    model, report = load(kind, name, role, **options)
    untrained = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if needed := sorted(key for key in untrained if key.partition(".")[0] not in unused):
        raise InputError(
            f"The {role} {name} has no weights that fit {needed[0]}, so its answers would be "
            "random. Choose a model that was trained for this task."
        )
    return model
