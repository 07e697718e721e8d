"""A model to fine-tune: one of our folders, or an NLI classifier, which becomes a cross-encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from nli.bundle.folder import ENCODER, Bundle, Description
from nli.catalog.classifier import Classifier
from nli.catalog.names import Located, locate
from nli.core.device import best_device
from nli.core.hub import public_name
from nli.features.arrays import Arrays, Features
from nli.layers.output import output_weights
from nli.models.baselines.settings import CrossEncoderSettings
from nli.task.labels import fold


class FolderStart:
    def __init__(self, located: Located) -> None:
        self.located, self.bundle = located, Bundle.load(located.folder)
        self.labels = self.bundle.description.labels

    def describe(self, features: Features, dropout: float) -> Description:
        """The model that it becomes on these features. Its card goes on to credit this one."""
        old = self.bundle.description
        new = Description.of(features, old.model.model_copy(update={"dropout": dropout}))
        about = {"name": public_name(self.located.name)} | old.training
        return new.model_copy(update={"relations": old.relations}).noting(start=about)

    def build(self, description: Description) -> nn.Module:
        model = description.build(self.located.folder / ENCODER)
        return _loaded(model, description.labels, self.bundle.model.state_dict(), self.labels)

    def probabilities(self, arrays: Arrays) -> np.ndarray:
        """Its own answers, as they were before any fine-tuning."""
        return self.bundle.probabilities(arrays, best_device())


class ClassifierStart:
    def __init__(self, name: str) -> None:
        self.name, self.classifier = name, Classifier(name, "model", best_device())
        self.labels = self.classifier.labels

    def describe(self, features: Features, dropout: float) -> Description:
        settings = CrossEncoderSettings(name="cross-encoder", encoder=self.name, dropout=dropout)
        return Description.of(features, settings).noting(start={"name": public_name(self.name)})

    def build(self, description: Description) -> nn.Module:
        theirs = self.classifier.model  # first, since it refuses weights that are not safe
        model = description.build()
        weights = _head(theirs, self.classifier.order, model)
        return _loaded(model, description.labels, weights, self.labels)

    def probabilities(self, arrays: Arrays) -> np.ndarray:
        p, h = ([arrays.texts[k] for k in side] for side in (arrays.premise, arrays.hypothesis))
        return self.classifier.probabilities(p, h, ["One of its pairs"] * len(p))


Start = FolderStart | ClassifierStart


def open_start(name: str, lock: Path | None = None) -> Start:
    located = locate(name, lock)
    return ClassifierStart(located.name) if located.is_classifier else FolderStart(located)


def _loaded(
    model: nn.Module, labels: Sequence[str], weights: dict[str, Tensor], old_labels: Sequence[str]
) -> nn.Module:
    """A label that the weights lack gets a new row of the output layer."""
    for name, new in output_weights(model).items():
        if name in weights:
            weights[name] = _rows(weights[name], old_labels, new, labels)
    model.load_state_dict(model.state_dict() | weights)
    return model


def _rows(old: Tensor, old_labels: Sequence[str], new: Tensor, labels: Sequence[str]) -> Tensor:
    """A label keeps its row, and non-entailment starts between neutral and contradiction."""
    rows = []
    for label, fresh in zip(labels, new.detach(), strict=True):
        alike = [k for k, x in enumerate(old_labels) if fold(x, labels) == fold(label, old_labels)]
        rows.append(old[alike].mean(0).cpu() if alike else fresh)
    return torch.stack(rows)


def _head(classifier: nn.Module, order: list[int], model: nn.Module) -> dict[str, Tensor]:
    """A classifier's last two layers, where they have the shape of the cross-encoder's."""

    def last_two(whole: nn.Module) -> list[tuple[str, nn.Linear]]:
        return [(name, x) for name, x in whole.named_modules() if isinstance(x, nn.Linear)][-2:]

    (_, dense), (_, output) = last_two(classifier)
    (dense_name, ours), (output_name, _) = last_two(model)
    if dense.weight.shape != ours.weight.shape or output.out_features != len(order):
        return {}
    rows = {key: x.detach()[order] for key, x in output.named_parameters(output_name)}
    return dict(dense.named_parameters(dense_name)) | rows
