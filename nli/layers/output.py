"""What every model gives."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from nli.ops.packed import Grid


class Alignment(NamedTuple):
    """A weight for each cell, which is a premise word with a hypothesis word."""

    cells: Grid
    premise: Tensor  # [cells] sums to 1 over each premise word's cells
    hypothesis: Tensor  # [cells] sums to 1 over each hypothesis word's cells


def mean_alignment(alignments: Sequence[Alignment]) -> Alignment:
    """Of alignments on the same cells."""
    cells, premise, hypothesis = zip(*alignments, strict=True)
    return Alignment(cells[0], torch.stack(premise).mean(0), torch.stack(hypothesis).mean(0))


class Output(NamedTuple):
    logits: Tensor  # [pairs, labels]
    alignment: Alignment | None = None
    votes: Tensor | None = None  # [members, pairs, labels] a committee's own logits
