"""Hugging Face models, by a folder or by `owner/name@revision`."""

import os
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from nli.core.download import cache_root
from nli.core.files import fingerprint, write_text
from nli.errors import InputError

# Without it, transformers fetches a converted copy of any weights that are not safetensors.
NO_SECOND_COPY = "DISABLE_SAFETENSORS_CONVERSION"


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
    with FileLock(cache_root() / "locks" / fingerprint(str(lock.absolute()))):
        text = lock.read_text("utf-8") if lock.exists() else ""
        pins = dict(re.findall(r"(?m)^(\S+) ([0-9a-f]{40})\b", text))
        if name not in pins:
            pins[name] = _describing_file(name, role).parent.name  # which is named by the commit
            write_text(lock, f"{text.rstrip()}\n{name} {pins[name]}\n".lstrip())
    return f"{model}@{pins[name]}"


def _describing_file(name: str, role: str) -> Path:
    """transformers' models have the first of these files, and ours the second."""
    from huggingface_hub import hf_hub_download

    (model, revision), errors = split_revision(name), []
    for file in "config.json", "model.json":
        try:
            return Path(hf_hub_download(model, file, revision=revision))
        except Exception as error:
            errors.append(error)
    raise _refusal(name, role, errors[0])


def snapshot(name: str, role: str, *more: str) -> Path:
    """A folder with its configuration, vocabulary and safetensors, and no code or pickle."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    model, revision = split_revision(name)
    files = ["*.json", "*.safetensors", "*.txt", "*.model", "README.md", *more]
    try:
        return Path(snapshot_download(model, revision=revision, allow_patterns=files))
    except Exception as error:
        raise _refusal(name, role, error) from None


def load(kind: str, name: str, role: str, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes. No code from the model's files is run."""
    import transformers

    model, revision = split_revision(name)
    added = NO_SECOND_COPY not in os.environ and os.environ.setdefault(NO_SECOND_COPY, "1")
    try:
        loader = getattr(transformers, kind).from_pretrained
        return loader(model, revision=revision, trust_remote_code=False, **options)
    except Exception as error:  # the hub, the tokenizers and the weights share no base error
        raise _refusal(name, role, error) from None
    finally:
        if added:
            os.environ.pop(NO_SECOND_COPY, None)


def longest_input(tokenizer: Any, config: Any) -> int:
    """In word pieces."""
    positions = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
    return min(tokenizer.model_max_length, positions)


def _refusal(name: str, role: str, error: Exception) -> InputError:
    cause = str(error)[:200].partition("\n")[0]
    return InputError(
        f"The {role} {name} cannot be loaded ({cause}). "
        "Check its name and the network, or name a folder that holds the model."
    )
