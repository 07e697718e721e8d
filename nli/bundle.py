"""A model folder: `model.json` says what the model is, and `weights.safetensors` holds it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nli.batch import Dataset
from nli.errors import InputError
from nli.features.arrays import Arrays
from nli.files import check_format, read_json, replacing_folder, write_json
from nli.models.build import build_model
from nli.models.encoder import Encoder
from nli.models.settings import ModelSettings
from nli.settings import Settings

FORMAT = 2  # version 1 lacks some settings, whose defaults describe it
ENCODER = "encoder"  # a subfolder with its tokenizer and configuration


class Description(Settings):
    format: int = FORMAT
    model: ModelSettings
    labels: list[str]
    relations: list[str]  # every other relation shares one more row
    vector_width: int
    parser: dict[str, str]
    vectors: dict[str, str]

    def build(self, encoder_layout: Path | None = None) -> nn.Module:
        """The model that this describes, with the weights that training starts from."""
        sizes = self.vector_width, len(self.relations) + 1, len(self.labels)
        return build_model(self.model, *sizes, encoder_layout)

    def dataset(self, arrays: Arrays, device: torch.device | str = "cpu") -> Dataset:
        """A split as this model reads it."""
        arrays = arrays.chained() if self.model.heads == "previous" else arrays
        return Dataset(arrays, self.relations, device, with_texts=bool(self.model.encoder))


@dataclass(frozen=True)
class Bundle:
    description: Description
    model: nn.Module

    def save(self, folder: Path) -> None:
        with replacing_folder(folder) as draft:
            write_json(draft / "model.json", self.description.model_dump() | {"format": FORMAT})
            if self.description.model.encoder:
                cast(Encoder, self.model.encoder).save_layout(draft / ENCODER)
            save_file(self.model.state_dict(), draft / "weights.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "model.json"
        try:
            stored = dict(read_json(path))
            check_format(path, stored.get("format"), FORMAT)
            description = Description.checked(stored, path)
            model = description.build(folder / ENCODER)
            model.load_state_dict(load_file(folder / "weights.safetensors"))
        except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise InputError(
                f"{folder} is not a whole model folder ({str(error).splitlines()[0]}). "
                "Copy it again, or train it again."
            ) from None
        return cls(description, model.eval())
