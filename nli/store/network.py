"""A model folder: `model.json` says what it is, `weights.safetensors` holds it, and a card."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nli.core.files import check_format, write_json, write_text
from nli.core.hub.download import public_name
from nli.core.settings import Settings
from nli.errors import InputError
from nli.models.base import ModelSettings
from nli.models.build import build_model
from nli.models.settings import AnyModelSettings
from nli.nn.batch import Dataset
from nli.nn.encoder import encoder_of
from nli.nn.output import Shape
from nli.nn.scoring import predict_logits
from nli.store.card import card
from nli.store.locate import Located, damaged
from nli.store.migrations import current_weights
from nli.store.target import DESCRIPTION, ENCODER, WEIGHTS, check_target, model_draft
from nli.text.arrays import Arrays, Features

FORMAT = 3
RARE_RELATION = 3  # relations seen less often share the unknown row, which trains that row


class Description(Settings):
    format: int = FORMAT
    model: AnyModelSettings
    labels: list[str] = Field(min_length=2)
    relations: list[str]  # every other relation shares one more row
    vector_width: int
    parser: dict[str, str]
    vectors: dict[str, str]
    # data.columns, data.labels and data.label_map, so that the user's other files are read alike
    columns: dict[str, str] = Field(default_factory=dict)
    numbered_labels: list[str] | None = None
    label_map: dict[str, str] = Field(default_factory=dict)
    training: dict[str, Any] = Field(default_factory=dict)  # what its card tells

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
        path, stored = folder / DESCRIPTION, Located(str(folder), folder).described()
        check_format(path, stored.get("format"), FORMAT)
        return cls.checked(stored, path)

    def noting(self, **facts: Any) -> Self:
        return self.model_copy(update={"training": self.training | facts})

    def stored(self) -> dict[str, Any]:
        """For a folder that may be shared. It holds its encoder, whose name is only a credit."""
        stored: dict[str, Any] = self.model_dump() | {"format": FORMAT}
        if self.model.pretrained:
            stored["model"]["encoder"] = public_name(self.model.pretrained)
        return stored

    def build(self, encoder_layout: Path | None = None) -> nn.Module:
        """The model that this describes, with the weights that training starts from."""
        sizes = self.vector_width, len(self.relations) + 1, len(self.labels)
        return build_model(self.model, Shape(*sizes, encoder_layout))

    def as_read(self, arrays: Arrays) -> Arrays:
        """A split with the trees that this model sees."""
        return arrays.chained() if self.model.chains_words else arrays

    def dataset(self, arrays: Arrays, device: torch.device | str = "cpu") -> Dataset:
        return Dataset(self.as_read(arrays), self.relations, device, bool(self.model.pretrained))


@dataclass(frozen=True)
class Bundle:
    description: Description
    model: nn.Module

    @property
    def parameters(self) -> int:
        return sum(weight.numel() for weight in self.model.parameters())

    def probabilities(self, arrays: Arrays, device: torch.device) -> np.ndarray:
        """[pairs, labels]"""
        if next(self.model.parameters()).device != device:
            self.model.to(device)
        data = self.description.dataset(arrays, device)
        return predict_logits(self.model, data).softmax(1).numpy()

    def save(self, folder: Path) -> None:
        """Into a new or empty folder, or over a model, whose other files are kept."""
        folder = Path(folder).resolve()
        check_target(folder)
        with model_draft(folder) as draft:
            stored = self.description.stored()
            write_json(draft / DESCRIPTION, stored)
            if encoder := encoder_of(self.model):
                encoder.save_layout(draft / ENCODER)
            save_file(self.model.state_dict(), draft / WEIGHTS)
            shutil.copymode(draft / DESCRIPTION, draft / WEIGHTS)  # else private
            _write_card(draft, folder, card(stored, self.parameters))

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.read(folder)
        try:
            with torch.random.fork_rng([]):
                model, weights = description.build(folder / ENCODER), load_file(folder / WEIGHTS)
            model.load_state_dict(current_weights(weights, description.format, description.model))
        except (OSError, InputError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise damaged(folder, error) from None
        return cls(description, model.eval())


def _write_card(draft: Path, folder: Path, text: str) -> None:
    """An earlier card in `folder` may hold a person's own words, so it is kept under a new name."""
    earlier = folder / "README.md"
    if earlier.exists() and earlier.read_bytes() != text.encode():
        names = (f"README.{k}.md" for k in count(1))
        shutil.copy(earlier, draft / next(name for name in names if not (folder / name).exists()))
    write_text(draft / "README.md", text)
