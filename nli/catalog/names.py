"""What a model's name stands for: a folder, the shipped model, or one on the Hugging Face hub."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from nli.core import hub
from nli.core.files import read_json
from nli.errors import InputError

READY = "ready"
SHIPPED = Path(__file__).with_name(READY)
TRAINED = Path("data/model")
HUB_NAME = re.compile(r"(\w[\w.-]*)/\w[\w.-]*(@\S+)?")


class Located(NamedTuple):
    name: str  # with its commit, if it is on the hub
    folder: Path

    @property
    def is_classifier(self) -> bool:
        """Whether it is in transformers' layout, and not in ours."""
        return (self.folder / "config.json").is_file() and not (self.folder / "model.json").exists()

    def described(self) -> dict[str, Any]:
        """What one of our folders says of itself."""
        if not self.folder.is_dir():
            raise InputError(
                f"There is no model folder {self.folder}. Name a folder, {READY} or a hub model's "
                "OWNER/NAME, or train one with `dvc repro`. If a run was stopped or failed, "
                "`dvc checkout data/model` brings back the last one."
            )
        try:
            return dict(read_json(self.folder / "model.json"))
        except (OSError, TypeError, ValueError) as error:
            raise damaged(self.folder, error) from None

    @property
    def files(self) -> list[Path]:
        return sorted(filter(Path.is_file, self.folder.rglob("*")))


def damaged(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
        "Copy it again, or train it again."
    )


def locate(model: str | Path, lock: Path | None = None) -> Located:
    """What could be a path is one, so that a mistyped folder never fetches a stranger's model."""
    if isinstance(model, str) and not Path(model).exists():
        if model == READY:
            return Located(READY, SHIPPED)
        match = HUB_NAME.fullmatch(model)
        if match and match[1] != TRAINED.parts[0] and not Path(match[1]).exists():
            name = hub.pinned(model, "model", lock)
            return Located(name, hub.snapshot(name, "model"))
    return Located(f"./{READY}" if str(model) == READY else str(model), Path(model))


def default_model() -> str | Path:
    """Anywhere in a workspace it is the trained one, even if that is missing."""
    if TRAINED.exists():
        return TRAINED
    for depth, folder in enumerate((Path.cwd(), *Path.cwd().parents)):
        pipeline = folder / "dvc.yaml"
        if pipeline.is_file() and b"data/triplets.parquet" in pipeline.read_bytes():
            return Path(*[".."] * depth, TRAINED)
    return READY
