"""Fine-tuning: making a new network from the starting model, which `train.start` names."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nli.corpus.label_match import LabelMatch
from nli.corpus.labels import mapped_outputs
from nli.errors import InputError
from nli.nn.output import output_weights
from nli.store.description import Description
from nli.store.model import Model
from nli.store.network import build_module
from nli.text.arrays import Features


def describe_fine_tuned(start: Model, features: Features, dropout: float) -> Description:
    """Describe the model that fine-tuning will make. Its card will credit the starting model.

    Args:
        start: The model to fine-tune, which gives the architecture.
        features: The data to train on, which gives the labels.
        dropout: The one setting of the architecture that the user may change.
    """
    origin = start.starting_point()
    description = Description.of(features, origin.settings.model_copy(update={"dropout": dropout}))
    if origin.vector_width not in (None, description.vector_width):
        raise InputError(
            f"{start.name} reads word vectors of width {origin.vector_width}, and those of "
            f"vectors.source have {description.vector_width}. Choose others, or train from scratch."
        )
    if origin.relations is not None:
        description = description.model_copy(update={"relations": origin.relations})
    return description.with_training_facts(start=origin.record)


def build_from_start(start: Model, description: Description) -> tuple[nn.Module, bool]:
    """Build the network in `description`, and copy the weights of `start` into it.

    Returns:
        The network, and whether the starting model had a trained output for every label. A label
        that the starting model lacks gets a new, random row of the output layer.
    """
    origin = start.starting_point()
    module = build_module(description, origin.encoder_layout)
    weights = origin.weights_for(module)
    match = LabelMatch(mapped_outputs(start.labels, {}), description.labels)
    copied = {name: rows for name, rows in output_weights(module).items() if name in weights}
    for name, random_rows in copied.items():
        weights[name] = _output_rows(weights[name], random_rows, match.rows)
    module.load_state_dict(module.state_dict() | weights)
    return module, bool(copied) and match.is_complete


def _output_rows(old: Tensor, random: Tensor, sources: Sequence[list[int]]) -> Tensor:
    """Give each new label the mean of the old rows that `sources` lists for it, or a random row.

    So a label keeps its own row, and non-entailment starts between neutral and contradiction.
    """
    rows = zip(sources, random.detach(), strict=True)
    return torch.stack([old[source].mean(0).cpu() if source else row for source, row in rows])
