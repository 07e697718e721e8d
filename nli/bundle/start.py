"""A model to fine-tune: one of our folders, or an NLI classifier, which becomes a cross-encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nli.bundle.folder import ENCODER, Bundle, Description
from nli.catalog.classifier import Classifier
from nli.catalog.names import Located
from nli.core.device import best_device
from nli.features.arrays import Arrays, Features
from nli.layers.output import output_weights
from nli.models.baselines.settings import CrossEncoderSettings
from nli.models.inference import predict_logits
from nli.task.labels import fold


class Start:
    def __init__(self, located: Located) -> None:
        self.located = located
        self.model = (
            Classifier(located.name, "model", best_device())
            if located.is_classifier
            else Bundle.load(located.folder)
        )
        self.labels = (
            self.model if isinstance(self.model, Classifier) else self.model.description
        ).labels

    def describe(self, features: Features, dropout: float) -> Description:
        """The model that it becomes on these features. Its card goes on to credit this one."""
        about: dict[str, Any] = {"name": self.located.name}
        if isinstance(self.model, Classifier):
            settings = CrossEncoderSettings(
                name="cross-encoder", encoder=self.located.name, dropout=dropout
            )
            return Description.of(features, settings).noting(start=about)
        old = self.model.description
        new = Description.of(features, old.model.model_copy(update={"dropout": dropout}))
        return new.model_copy(update={"relations": old.relations}).noting(
            start=about | old.training
        )

    def build(self, description: Description) -> nn.Module:
        """With this model's weights. A label that it lacks gets a new row of the output layer."""
        if isinstance(self.model, Classifier):
            theirs = self.model.model  # first, since it refuses weights that are not safe
            model = description.build()
            weights = _head(theirs, self.model.order, model)
        else:
            model = description.build(self.located.folder / ENCODER)
            weights = self.model.model.state_dict()
        for name, new in output_weights(model).items():
            if name in weights:
                weights[name] = _rows(weights[name], self.labels, new, description.labels)
        model.load_state_dict(model.state_dict() | weights)
        return model

    def probabilities(self, arrays: Arrays, split: str) -> np.ndarray:
        """Its own answers, as they were before any fine-tuning."""
        if isinstance(self.model, Classifier):
            p, h = ([arrays.texts[k] for k in side] for side in (arrays.premise, arrays.hypothesis))
            return self.model.probabilities(p, h, [f"A pair of {split}"] * len(p))
        data = self.model.description.dataset(arrays, device := best_device())
        return predict_logits(self.model.model.to(device), data).softmax(1).numpy()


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
