"""The types that all models share: the sizes that a model is built for, and what it returns."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from nli.nn.packed import Grid


class OutputLayer(nn.Linear):
    """A model's last linear layer, which has one row of weights for each label.

    It has a class of its own so that `output_weights` can find it in any model. A model's logits
    must be linear in this layer's weights, because calibration rescales the logits through them.
    Fine-tuning on a different set of labels needs a new output layer.
    """


class ModelShape(NamedTuple):
    """The sizes of a model's input and output, which come from the data and not from settings.

    Attributes:
        vector_width: The width of the static word vectors.
        relations: The number of dependency relations, including one for unknown relations.
        labels: The number of labels.
        encoder_layout: When a saved model with a pretrained encoder is being opened, the folder
            with that encoder's configuration and tokenizer. Its weights are loaded afterwards.
    """

    vector_width: int
    relations: int
    labels: int
    encoder_layout: Path | None = None


class Alignment(NamedTuple):
    """Attention weights between the premises' words and the hypotheses' words, in both directions.

    Attributes:
        cells: Every combination of a premise word with a hypothesis word of the same pair.
        premise: [cells] How much the cell's premise word attends to its hypothesis word. The
            weights of each premise word sum to 1.
        hypothesis: [cells] How much the cell's hypothesis word attends to its premise word. The
            weights of each hypothesis word sum to 1.
    """

    cells: Grid
    premise: Tensor
    hypothesis: Tensor


class Output(NamedTuple):
    """What every model returns for a batch.

    Attributes:
        logits: [pairs, labels] The unnormalised score of each label.
        alignment: The attention weights to show in an explanation, if the model has any.
        member_logits: [members, pairs, labels] Each member's logits, if the model is an ensemble.
    """

    logits: Tensor
    alignment: Alignment | None = None
    member_logits: Tensor | None = None


def output_weights(model: nn.Module) -> dict[str, Tensor]:
    """Return the parameters of every `OutputLayer` in `model`, by their `state_dict` keys.

    An ensemble has one output layer for each member.
    """
    weights: dict[str, Tensor] = {}
    for name, layer in model.named_modules():
        if isinstance(layer, OutputLayer):
            weights.update(layer.named_parameters(prefix=name))
    return weights
