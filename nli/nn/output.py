"""What every model is built for, and what it gives."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from nli.nn.packed import Grid


class OutputLayer(nn.Linear):
    """Has a row for each label, and the logits are linear in it. Other labels need another."""


class Shape(NamedTuple):
    vector_width: int
    relations: int
    labels: int
    encoder_layout: Path | None = None  # a stored encoder's, whose weights are loaded afterwards


class Alignment(NamedTuple):
    """A weight for each cell, which is a premise word with a hypothesis word."""

    cells: Grid
    premise: Tensor  # [cells] sums to 1 over each premise word's cells
    hypothesis: Tensor  # [cells] sums to 1 over each hypothesis word's cells


class Output(NamedTuple):
    logits: Tensor  # [pairs, labels]
    alignment: Alignment | None = None
    votes: Tensor | None = None  # [members, pairs, labels] a committee's own logits


def output_weights(model: nn.Module) -> dict[str, Tensor]:
    """By their names in the model's state. A committee has several output layers."""
    layers = ((name, x) for name, x in model.named_modules() if isinstance(x, OutputLayer))
    return {key: weight for name, x in layers for key, weight in x.named_parameters(name)}
