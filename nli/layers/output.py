"""What every model is built for, and what it gives."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from nli.ops.packed import Grid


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
