"""The folder that a model is saved to: checking it, and putting the model's files in it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nli.core import program
from nli.core.files import DRAFT_PREFIX, replacing_folder
from nli.errors import InputError

DESCRIPTION, WEIGHTS, GRAPH = "model.json", "weights.safetensors", "graph.onnx"
ENCODER = "encoder"  # A subfolder with the tokenizer and configuration of a pretrained encoder.


def check_target(folder: Path) -> None:
    """Refuse to save to `folder` unless it can be written, and is new, empty or a model."""
    try:
        target = folder.resolve()
        if target.exists() and not _is_model_or_empty(target):
            raise InputError(f"{folder} holds something that is no model. Name another folder.")
        nearest = next(path for path in (target, *target.parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{folder} cannot be made: {nearest} is a file. Name another folder.")
        with tempfile.TemporaryDirectory(dir=nearest, prefix=DRAFT_PREFIX) as trial:
            Path(trial, target.relative_to(nearest)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written ({error.strerror}). Name another folder."
        ) from None


@contextmanager
def model_draft(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder to write a model in.

    The files are moved to `folder` only if the `with` block succeeds.
    A folder that exists is never itself replaced, because it may be a process's current folder.
    """
    if not folder.exists():
        with replacing_folder(folder) as draft:
            yield draft
        return
    with tempfile.TemporaryDirectory(dir=folder, prefix=DRAFT_PREFIX) as name:
        draft = Path(name)
        yield draft
        program.stop_if_asked()
        # The old description is removed first and the new one is moved in last. So if the process
        # is killed in between, the folder is refused, and never loads as a mix of two models.
        (folder / DESCRIPTION).unlink(missing_ok=True)
        (folder / GRAPH).unlink(missing_ok=True)  # The new model may have none to replace it.
        if (folder / ENCODER).exists():
            shutil.move(folder / ENCODER, draft / ".old-encoder")
        for path in sorted(draft.glob("[!.]*"), key=lambda path: path.name == DESCRIPTION):
            path.replace(folder / path.name)


def _is_model_or_empty(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir() if not path.name.startswith(DRAFT_PREFIX)}
    return not names or {DESCRIPTION, WEIGHTS} <= names
