"""A model folder: `model.json` says what the model is, and `weights.safetensors` holds it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nli.core.files import check_format, read_json, replacing_folder, write_json
from nli.core.settings import Settings
from nli.corpus.labels import LABELS
from nli.errors import InputError
from nli.features.arrays import Arrays
from nli.features.batch import Dataset
from nli.layers.encoder import encoder_of
from nli.models.build import build_model
from nli.models.settings import ModelSettings

FORMAT = 2  # version 1 lacks some settings, whose defaults describe it
ENCODER = "encoder"  # a subfolder with its tokenizer and configuration


class Description(Settings):
    format: int = FORMAT
    model: ModelSettings
    labels: list[str] = Field(default=list(LABELS), min_length=2)
    relations: list[str]  # every other relation shares one more row
    vector_width: int
    parser: dict[str, str]
    vectors: dict[str, str]
    # data.columns and data.labels, so that other files of the same user are read alike
    columns: dict[str, str] = Field(default_factory=dict)
    numbered_labels: list[str] | None = None

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not folder.is_dir():
            raise InputError(
                f"There is no model folder {folder}. Name one, or train one with `dvc repro`. If a "
                "run was stopped or failed, `dvc checkout data/model` brings back the last one."
            )
        path = folder / "model.json"
        with _refusing_damage(folder):
            stored = dict(read_json(path))
        check_format(path, stored.get("format"), FORMAT)
        return cls.checked(stored, path)

    def build(self, encoder_layout: Path | None = None) -> nn.Module:
        """The model that this describes, with the weights that training starts from."""
        sizes = self.vector_width, len(self.relations) + 1, len(self.labels)
        return build_model(self.model, *sizes, encoder_layout)

    def as_read(self, arrays: Arrays) -> Arrays:
        """A split with the trees that this model sees."""
        return arrays.chained() if self.model.heads == "previous" else arrays

    def dataset(self, arrays: Arrays, device: torch.device | str = "cpu") -> Dataset:
        return Dataset(self.as_read(arrays), self.relations, device, bool(self.model.encoder))


@dataclass(frozen=True)
class Bundle:
    description: Description
    model: nn.Module

    def save(self, folder: Path) -> None:
        """Into a new or empty folder, or over a model, whose other files are kept."""
        folder = Path(folder).resolve()
        if folder.exists() and not _is_model_or_empty(folder):
            raise InputError(f"{folder} holds something that is no model. Name another folder.")
        with replacing_folder(folder) as draft:
            if folder.exists():
                shutil.copytree(folder, draft, True, _own_files(folder), dirs_exist_ok=True)
            write_json(draft / "model.json", self.description.model_dump() | {"format": FORMAT})
            if encoder := encoder_of(self.model):
                encoder.save_layout(draft / ENCODER)
            save_file(self.model.state_dict(), draft / "weights.safetensors")
            shutil.copymode(draft / "model.json", draft / "weights.safetensors")  # else private

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.read(folder)
        with _refusing_damage(folder):
            model = description.build(folder / ENCODER)
            model.load_state_dict(load_file(folder / "weights.safetensors"))
        return cls(description, model.eval())


def _is_model_or_empty(folder: Path) -> bool:
    has_model = all((folder / name).is_file() for name in ("model.json", "weights.safetensors"))
    return has_model or (folder.is_dir() and not any(folder.iterdir()))


def _own_files(folder: Path) -> Callable[[str, list[str]], list[str]]:
    return lambda at, _: ["model.json", "weights.safetensors", ENCODER] * (Path(at) == folder)


@contextmanager
def _refusing_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
            "Copy it again, or train it again."
        ) from None
