"""What a model's name stands for: a folder, the shipped model, or one on the Hugging Face hub."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from nli.core.files import read_json
from nli.core.hub.download import download_configuration, download_model, pinned_name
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

    @property
    def is_users_folder(self) -> bool:
        """Whether the user named a folder, rather than the shipped model or one on the hub."""
        return self.name != READY and Path(self.name) == self.folder

    @property
    def is_on_hub(self) -> bool:
        return self.name != READY and not self.is_users_folder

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
        """The files that are here now. A hub classifier's weights arrive when it is loaded."""
        return sorted(filter(Path.is_file, self.folder.rglob("*")))


def damaged(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
        "Copy it again, or train it again."
    )


def locate(model: str | Path, lock: Path | None = None) -> Located:
    """The string `ready` is always the shipped model. A folder of that name is `./ready`."""
    if model == READY:
        return Located(READY, SHIPPED)
    if isinstance(model, str) and _is_hub_name(model):
        name = pinned_name(model, "model", lock)
        found = Located(name, download_configuration(name, "model"))
        # A classifier fetches its own weights, once its labels are known to be NLI's.
        return found if found.is_classifier else Located(name, download_model(name, "model"))
    return Located(f"./{READY}" if str(model) == READY else str(model), Path(model))


def _is_hub_name(name: str) -> bool:
    """What could be a path is one, so that a mistyped folder never fetches a stranger's model."""
    match = HUB_NAME.fullmatch(name)
    return match is not None and match[1] != TRAINED.parts[0] and not Path(match[1]).exists()


def default_model() -> str | Path:
    """Anywhere in a workspace it is the trained one, even if that is missing.

    Elsewhere, `data/model` may belong to another project, so it is used only if it is one of ours.
    """
    if _is_our_folder(TRAINED):
        return TRAINED
    for depth, folder in enumerate((Path.cwd(), *Path.cwd().parents)):
        pipeline = folder / "dvc.yaml"
        if pipeline.is_file() and b"data/triplets.parquet" in pipeline.read_bytes():
            return Path(*[".."] * depth, TRAINED)
    return READY


def _is_our_folder(folder: Path) -> bool:
    """Other tools write a `model.json` too, so this looks at what the file says."""
    try:
        described = Located(str(folder), folder).described()
    except InputError:
        # A damaged model of ours is reported when it is opened, and not replaced in silence.
        return (folder / "model.json").is_file() and (folder / "weights.safetensors").is_file()
    return {"format", "model", "relations"} <= described.keys()
