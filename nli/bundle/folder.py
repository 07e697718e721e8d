"""A model folder: `model.json` says what the model is, and `weights.safetensors` holds it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nli.bundle.migrations import current_weights
from nli.core.files import check_format, read_json, replacing_folder, write_json
from nli.core.settings import Settings
from nli.errors import InputError
from nli.features.arrays import Arrays, Features
from nli.features.batch import Dataset
from nli.layers.encoder import encoder_of
from nli.layers.output import Shape
from nli.models.base import ModelSettings
from nli.models.build import build_model
from nli.models.settings import AnyModelSettings

FORMAT = 3
RARE_RELATION = 3  # relations seen less often share the unknown row, which trains that row
WEIGHTS = "weights.safetensors"
ENCODER = "encoder"  # a subfolder with its tokenizer and configuration


class Description(Settings):
    format: int = FORMAT
    model: AnyModelSettings
    labels: list[str] = Field(min_length=2)
    relations: list[str]  # every other relation shares one more row
    vector_width: int
    parser: dict[str, str]
    vectors: dict[str, str]
    # data.columns and data.labels, so that other files of the same user are read alike
    columns: dict[str, str] = Field(default_factory=dict)
    numbered_labels: list[str] | None = None

    @classmethod
    def of(cls, features: Features, model: ModelSettings) -> Self:
        """For a new model of these features."""
        train = features.splits["train"]
        train = train.chained() if model.chains_words else train
        counts = zip(train.relations, np.bincount(train.relation), strict=False)
        relations = [relation for relation, count in counts if count >= RARE_RELATION]
        width = train.vectors.shape[1]
        return cls(model=model, relations=relations, vector_width=width, **features.origin)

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
        return build_model(self.model, Shape(*sizes, encoder_layout))

    def answer(self, probabilities: torch.Tensor) -> tuple[str, dict[str, float]]:
        """The likeliest label, and each one's probability."""
        by_label = dict(zip(self.labels, probabilities.tolist(), strict=True))
        return max(by_label, key=by_label.__getitem__), by_label

    def as_read(self, arrays: Arrays) -> Arrays:
        """A split with the trees that this model sees."""
        return arrays.chained() if self.model.chains_words else arrays

    def dataset(self, arrays: Arrays, device: torch.device | str = "cpu") -> Dataset:
        return Dataset(self.as_read(arrays), self.relations, device, bool(self.model.pretrained))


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
            save_file(self.model.state_dict(), draft / WEIGHTS)
            shutil.copymode(draft / "model.json", draft / WEIGHTS)  # else private

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.read(folder)
        with _refusing_damage(folder), torch.random.fork_rng([]):
            model, weights = description.build(folder / ENCODER), load_file(folder / WEIGHTS)
            model.load_state_dict(current_weights(weights, description.format, description.model))
        return cls(description, model.eval())


def _is_model_or_empty(folder: Path) -> bool:
    has_model = all((folder / name).is_file() for name in ("model.json", WEIGHTS))
    return has_model or (folder.is_dir() and not any(folder.iterdir()))


def _own_files(folder: Path) -> Callable[[str, list[str]], list[str]]:
    return lambda at, _: ["model.json", WEIGHTS, ENCODER] * (Path(at) == folder)


@contextmanager
def _refusing_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, InputError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
            "Copy it again, or train it again."
        ) from None
