"""Putting a network, its data and its loss together as a `Trainer`."""

from nli.core.device import best_device, seeded
from nli.store.description import Description
from nli.store.model import Model
from nli.store.network import build_module, dataset_for
from nli.text.arrays import Features
from nli.training.loss import distillation_loss, gold_loss
from nli.training.settings import TrainSettings
from nli.training.start import build_from_start
from nli.training.trainer import Trainer


def assemble(
    features: Features,
    description: Description,
    settings: TrainSettings,
    start: Model | None = None,
) -> Trainer:
    """Return a trainer that is ready to run, on the best device.

    Args:
        features: The split "train" is trained on, and the others choose the best epoch.
        description: The model to train.
        settings: The `train` section of params.yaml.
        start: A model to fine-tune. If that starting model has an output for every label, it is
            scored as epoch 0, and is kept if no later epoch does better.
    """
    device = best_device()
    splits = {
        name: dataset_for(description, arrays, device) for name, arrays in features.splits.items()
    }
    with seeded(settings.seed, device):
        if start:
            module, start_competes = build_from_start(start, description)
        else:
            module, start_competes = build_module(description), False
    train = splits.pop("train")
    loss = gold_loss if train.teacher is None else distillation_loss
    return Trainer(module, train, list(splits.values()), loss, settings, start_competes)
