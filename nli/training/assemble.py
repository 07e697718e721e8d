"""What a run on prepared features hands to the trainer."""

from nli.core.device import best_device, seeded
from nli.store.network import Description
from nli.text.arrays import Features
from nli.training.loss import gold_loss, taught_loss
from nli.training.settings import TrainSettings
from nli.training.start import Start, has_every_row
from nli.training.trainer import Trainer


def assemble(
    features: Features,
    description: Description,
    settings: TrainSettings,
    start: Start | None = None,
) -> Trainer:
    """The model trains on the split `train` and chooses its epoch on the others."""
    device = best_device()
    splits = {name: description.dataset(x, device) for name, x in features.splits.items()}
    with seeded(settings.seed, device):
        model = start.build(description) if start else description.build()
    data = splits.pop("train")
    loss = gold_loss if data.teacher is None else taught_loss
    start_competes = start is not None and has_every_row(start, model, description.labels)
    return Trainer(model, data, list(splits.values()), loss, settings, start_competes)
