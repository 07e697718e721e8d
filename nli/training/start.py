"""A model to fine-tune: one of our folders, or an NLI classifier, which becomes a cross-encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.device import best_device
from nli.core.hub.download import public_name
from nli.corpus.label_match import LabelMatch
from nli.corpus.labels import LabelMap, mapped_outputs
from nli.errors import InputError
from nli.models.baselines.settings import CrossEncoderSettings
from nli.nn.output import output_weights
from nli.store.classifier import Classifier
from nli.store.credits import stated_in_card
from nli.store.locate import Located, locate
from nli.store.network import ENCODER, Bundle, Description
from nli.text.arrays import Arrays, Features


class FolderStart:
    def __init__(self, located: Located, label_map: LabelMap) -> None:
        self.located, self.bundle = located, Bundle.load(located.folder)
        self.labels = mapped_outputs(self.bundle.description.labels, label_map)

    def describe(self, features: Features, dropout: float) -> Description:
        """The model that it becomes on these features. Its card goes on to credit this one."""
        old = self.bundle.description
        new = Description.of(features, old.model.model_copy(update={"dropout": dropout}))
        about = {"name": public_name(self.located.name)} | old.training
        return new.model_copy(update={"relations": old.relations}).noting(start=about)

    def build(self, description: Description) -> nn.Module:
        model = description.build(self.located.folder / ENCODER)
        return _loaded(model, description.labels, self.weights(model), self.labels)

    def weights(self, model: nn.Module) -> dict[str, Tensor]:
        """The weights that it gives to `model`, by their names there."""
        return self.bundle.model.state_dict()

    def probabilities(self, arrays: Arrays) -> np.ndarray:
        """Its own answers, as they were before any fine-tuning."""
        return self.bundle.probabilities(arrays, best_device())


class ClassifierStart:
    def __init__(self, located: Located, label_map: LabelMap) -> None:
        self.name, self.folder = located.name, located.folder
        self.classifier = Classifier(self.name, "model", best_device(), label_map)
        self.labels = self.classifier.labels
        if self.classifier.reads_last_position:
            raise InputError(
                f"train.start is {self.name}, a {self.classifier.config.model_type} model, which "
                "classifies a pair by its last position and so cannot become a cross-encoder. "
                "Choose one like BERT, or use this one as teacher.model."
            )

    def describe(self, features: Features, dropout: float) -> Description:
        settings = CrossEncoderSettings(name="cross-encoder", encoder=self.name, dropout=dropout)
        about = {"name": public_name(self.name)} | stated_in_card(self.folder)
        return Description.of(features, settings).noting(start=about)

    def build(self, description: Description) -> nn.Module:
        theirs = self.classifier.model  # first, since it refuses weights that are not safe
        model = description.build()
        weights = _head(theirs, self.classifier.order, model)
        return _loaded(model, description.labels, weights, self.labels)

    def weights(self, model: nn.Module) -> dict[str, Tensor]:
        """The weights that it gives to `model`, apart from the encoder's."""
        return _head(self.classifier.model, self.classifier.order, model)

    def probabilities(self, arrays: Arrays) -> np.ndarray:
        p, h = ([arrays.texts[k] for k in side] for side in (arrays.premise, arrays.hypothesis))
        return self.classifier.probabilities(p, h, ["One of its pairs"] * len(p))


Start = FolderStart | ClassifierStart


def open_start(name: str, lock: Path | None = None, label_map: LabelMap | None = None) -> Start:
    located = locate(name, lock)
    kind = ClassifierStart if located.is_classifier else FolderStart
    return kind(located, label_map or {})


def has_every_row(start: Start, model: nn.Module, labels: Sequence[str]) -> bool:
    """Whether `model`, as built from the start, has a trained output for each of its labels."""
    has_output_layer = not output_weights(model).keys().isdisjoint(start.weights(model))
    return has_output_layer and LabelMatch(start.labels, labels).is_complete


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
    for alike, fresh in zip(LabelMatch(old_labels, labels).rows, new.detach(), strict=True):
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
