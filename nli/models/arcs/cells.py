"""The memory layout of cross-attention, apart from the layers that use it.

A *cell* combines one premise word with one hypothesis word of the same pair. The layers of the arcs
model reach the cells only through the `Cells` protocol, so they do not depend on how the cells are
laid out.

Shape letters: N words (those of all premises, then those of all hypotheses), and D any width.
"[cells]" stands for a layout's own shape, which may have several axes.
"""

from typing import Protocol

import torch
from torch import Tensor

from nli.nn.attention import align, attend
from nli.nn.output import Alignment
from nli.nn.packed import Grid, group_sum, inner_products

# The attention weights with which premise words read the hypothesis, and the reverse.
Weights = tuple[Tensor, Tensor]


class Cells(Protocol):
    """All the cells of a batch.

    Attributes:
        premise_word: The index among the N words of each cell's premise word.
        hypothesis_word: The same for its hypothesis word. The two broadcast to [cells].
    """

    premise_word: Tensor
    hypothesis_word: Tensor

    def look_up(self, values: Tensor, premise_word: Tensor, hypothesis_word: Tensor) -> Tensor:
        """Return the [cells] `values` at the cells that join these premise and hypothesis words."""
        ...

    def inner_products(self, words: Tensor) -> Tensor:
        """Return [cells] the dot product of each cell's two rows of [N, D] `words`."""
        ...

    def softmax(self, scores: Tensor) -> Weights:
        """Normalise [cells] `scores` over each premise word's cells, and each hypothesis word's."""
        ...

    def attend(self, words: Tensor, weights: Weights) -> Tensor:
        """Return [N, D] for each word, the mean of the other passage's `words` under `weights`."""
        ...

    def average(self, features: Tensor, weights: Weights) -> Tensor:
        """Return [N, D] for each word, the mean of its [cells, D] `features` under `weights`."""
        ...


class PackedCells(Cells):
    """The cells of `grid`, in one flat list with no padding. This layout suits training."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.premise_word, self.hypothesis_word = grid.row, grid.column + grid.rows

    def look_up(self, values: Tensor, premise_word: Tensor, hypothesis_word: Tensor) -> Tensor:
        # The clamps only keep the indices of a batch's empty last pair in bounds.
        row, column = premise_word.clamp(max=self.grid.rows - 1), hypothesis_word - self.grid.rows
        return values.take(self.grid.cell(row, column).clamp(min=0))

    def inner_products(self, words: Tensor) -> Tensor:
        return inner_products(*self._split(words), self.grid)

    def softmax(self, scores: Tensor) -> Weights:
        alignment = align(scores, self.grid)
        return alignment.premise, alignment.hypothesis

    def attend(self, words: Tensor, weights: Weights) -> Tensor:
        return torch.cat(attend(*self._split(words), Alignment(self.grid, *weights)))

    def average(self, features: Tensor, weights: Weights) -> Tensor:
        premise = group_sum(weights[0][:, None] * features, self.grid.row, self.grid.rows)
        hypothesis = group_sum(weights[1][:, None] * features, self.grid.column, self.grid.columns)
        return torch.cat([premise, hypothesis])

    def _split(self, words: Tensor) -> tuple[Tensor, Tensor]:
        premise, hypothesis = words.split([self.grid.rows, self.grid.columns])
        return premise, hypothesis
