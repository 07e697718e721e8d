"""Finding the folder that a model's name stands for.

A name is the path of a folder, `ready` for the model that ships in the package, or `OWNER/NAME`
for a model on the Hugging Face hub.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from nli.core.files import read_json
from nli.core.hub.download import download_configuration, download_model, pinned_name
from nli.errors import InputError
from nli.store.target import DESCRIPTION, WEIGHTS

READY = "ready"
SHIPPED = Path(__file__).with_name(READY)
TRAINED = Path("data/model")  # A workspace's pipeline writes its model here.
WORKSPACE_FILES = ("dvc.yaml", "hub.lock")  # Other DVC projects have only the first.
HUB_NAME = re.compile(r"(\w[\w.-]*)/\w[\w.-]*(@\S+)?")


class ModelLocation(NamedTuple):
    """A model's name, and the folder on this machine that holds its files.

    Attributes:
        name: The name as the user gave it. A hub model's name has its commit added.
        folder: The user's own folder, the package's, or one in the hub's cache.
    """

    name: str
    folder: Path

    @property
    def is_classifier(self) -> bool:
        """Whether the folder is in the layout of transformers, and not in ours."""
        return (self.folder / "config.json").is_file() and not (self.folder / DESCRIPTION).exists()

    @property
    def is_users_folder(self) -> bool:
        """Whether the user named a folder, rather than the shipped model or one on the hub."""
        return self.name != READY and Path(self.name) == self.folder

    @property
    def is_on_hub(self) -> bool:
        """Whether the model comes from the Hugging Face hub."""
        return self.name != READY and not self.is_users_folder

    def raw_description(self) -> dict[str, Any]:
        """Return the unchecked content of `model.json`, which one of our own folders has."""
        if not self.folder.is_dir():
            raise InputError(
                f"There is no model folder {self.folder}. Name a folder, {READY} or a hub model's "
                "OWNER/NAME, or train one with `dvc repro`. If a run was stopped or failed, "
                "`dvc checkout data/model` brings back the last one."
            )
        try:
            return dict(read_json(self.folder / DESCRIPTION))
        except (OSError, TypeError, ValueError) as error:
            raise damaged_folder_error(self.folder, error) from None

    @property
    def files(self) -> list[Path]:
        """The files in the folder. A hub classifier's weights arrive only when it is loaded."""
        return sorted(filter(Path.is_file, self.folder.rglob("*")))


def damaged_folder_error(folder: Path, error: Exception) -> InputError:
    """Return the error to raise when reading the model in `folder` has failed with `error`."""
    return InputError(
        f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
        "Copy it again, or train it again."
    )


def locate(model: str | Path, lock: Path | None = None, role: str = "model") -> ModelLocation:
    """Find a model's folder, and download it if it is on the hub.

    Args:
        model: The model's name. The string "ready" always means the shipped model, so a folder of
            that name must be written as "./ready".
        lock: The file that pins hub models to commits. By default, the cache's own is used.
        role: What error messages call the model, such as "teacher".
    """
    if model == READY:
        return ModelLocation(READY, SHIPPED)
    if isinstance(model, str) and _is_hub_name(model, role):
        name = pinned_name(model, role, lock)
        located = ModelLocation(name, download_configuration(name, role))
        # A classifier fetches its weights later, once its labels are known to be those of NLI.
        return located if located.is_classifier else ModelLocation(name, download_model(name, role))
    return ModelLocation(f"./{READY}" if str(model) == READY else str(model), Path(model))


def _is_hub_name(name: str, role: str) -> bool:
    """A name that could be a path counts as one, so a typo never fetches a stranger's model."""
    # A few old models, such as roberta-large-mnli, have no owner. Only a teacher may be one.
    if role == "teacher" and "/" not in name:
        return not Path(name).exists()
    match = HUB_NAME.fullmatch(name)
    return match is not None and match[1] != TRAINED.parts[0] and not Path(match[1]).exists()


def default_model() -> str | Path:
    """Return the name of the model to use when the user names none.

    Anywhere inside a workspace, that is the workspace's trained model, even if it is missing.
    Elsewhere, `data/model` may belong to another project, so it is used only if it is one of ours.
    Otherwise the shipped model is used.
    """
    if _is_our_folder(TRAINED):
        return TRAINED
    for depth, folder in enumerate((Path.cwd(), *Path.cwd().parents)):
        if all((folder / name).is_file() for name in WORKSPACE_FILES):
            return Path(*[".."] * depth, TRAINED)
    return READY


def _is_our_folder(folder: Path) -> bool:
    """Other tools write a `model.json` too, so this looks at what the file says."""
    try:
        described = ModelLocation(str(folder), folder).raw_description()
    except InputError:
        # A damaged model of ours is reported when it is opened, and not replaced in silence.
        return (folder / DESCRIPTION).is_file() and (folder / WEIGHTS).is_file()
    return {"format", "model", "relations"} <= described.keys()
