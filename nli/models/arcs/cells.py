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
from torch.nn.functional import embedding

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
        """Return [N, D] for each word, the mean of its [D, cells] `features` under `weights`."""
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
        by_cell = features.T.contiguous()
        premise = group_sum(weights[0][:, None] * by_cell, self.grid.row, self.grid.rows)
        hypothesis = group_sum(weights[1][:, None] * by_cell, self.grid.column, self.grid.columns)
        return torch.cat([premise, hypothesis])

    def _split(self, words: Tensor) -> tuple[Tensor, Tensor]:
        premise, hypothesis = words.split([self.grid.rows, self.grid.columns])
        return premise, hypothesis


class PaddedCells(Cells):
    """The cells as a padded [B, P, H] block. This layout suits the exported graph.

    B is the number of pairs, and P and H are the lengths of the longest premise and hypothesis.

    Args:
        premise_words: [B, P] The index among the N words of each premise's words. A shorter
            premise repeats its last word.
        hypothesis_words: [B, H] The same for each hypothesis.
        padding: [B, P, H] 0 for a real cell, and a very negative number for padding.
        slot: [N] Each word's index in the flattened `premise_words` followed by the flattened
            `hypothesis_words`.
        position: [N] Each word's position in its passage.
    """

    def __init__(
        self,
        premise_words: Tensor,
        hypothesis_words: Tensor,
        padding: Tensor,
        slot: Tensor,
        position: Tensor,
    ) -> None:
        self.premise_words, self.hypothesis_words = premise_words, hypothesis_words
        self.premise_word, self.hypothesis_word = (
            premise_words[..., None],
            hypothesis_words[:, None],
        )
        self.padding, self.slot, self.position = padding, slot, position

    def look_up(self, values: Tensor, premise_word: Tensor, hypothesis_word: Tensor) -> Tensor:
        row_start = take(self.slot, premise_word) * values.shape[2]
        return take(values.flatten(), row_start + take(self.position, hypothesis_word))

    def inner_products(self, words: Tensor) -> Tensor:
        return take(words, self.premise_words) @ take(words, self.hypothesis_words).mT

    def softmax(self, scores: Tensor) -> Weights:
        """The weights have the shapes [B, P, H] and [B, H, P]."""
        scores = scores + self.padding
        return scores.softmax(2), scores.mT.softmax(2)

    def attend(self, words: Tensor, weights: Weights) -> Tensor:
        premise = weights[0] @ take(words, self.hypothesis_words)
        hypothesis = weights[1] @ take(words, self.premise_words)
        return take(torch.cat([premise.flatten(0, 1), hypothesis.flatten(0, 1)]), self.slot)

    def average(self, features: Tensor, weights: Weights) -> Tensor:
        premise, hypothesis = (features * weights[0]).sum(3), (features.mT * weights[1]).sum(3)
        return take(torch.cat([premise.flatten(1), hypothesis.flatten(1)], 1).T, self.slot)


def take(table: Tensor, index: Tensor) -> Tensor:
    """Return `table[index]`, in the form that is exported as one plain Gather operator."""
    if table.dim() == 1:
        return embedding(index, table[:, None]).squeeze(-1)
    return embedding(index, table)
