"""BiMPM's multi-perspective matching layer, written as matrix products over packed words.

A perspective is a learned weight vector w, and it compares two vectors a and b by cos(w*a, w*b).
The numerator of that cosine is (a*b) @ w², and its two norms are the square roots of a² @ w² and
b² @ w². Computing it in that way means that no vector is ever copied for each perspective.

Shape letters: N the words of one side, C cells (a cell is a premise word with a hypothesis word),
D the hidden width of one LSTM direction, L perspectives.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from nli.nn.batch import Batch, Runs
from nli.nn.packed import Grid, gather_product, group_max, group_sum, inner_products, mix, word_grid
from nli.nn.recurrent import States

# The four ways to match a word against the other passage. The word is compared with:
#   full: that passage's final LSTM state
#   max-pooling: each of its words, keeping the highest cosine in each perspective
#   attentive: the mean of its words, weighted by their plain cosines with this word
#   max-attentive: the one of its words that has the highest plain cosine with this word
STRATEGIES = ("full", "max-pooling", "attentive", "max-attentive")
MIN_SQUARED_NORM = 1e-12  # prevents a division by zero


class MultiPerspectiveMatching(nn.Module):
    """Matches each word against the other passage, by four strategies in each LSTM direction.

    Args:
        hidden: The hidden width of one LSTM direction.
        perspectives: The number of perspectives in each strategy.
    """

    def __init__(self, hidden: int, perspectives: int) -> None:
        super().__init__()
        shape = 2, len(STRATEGIES), perspectives, hidden  # the 2 is for the LSTM's directions
        self.weight = nn.Parameter(torch.randn(shape) * (2 / hidden) ** 0.5)

    def forward(self, premise: States, hypothesis: States, batch: Batch) -> list[Tensor]:
        """Match the LSTM states of `premise` and `hypothesis`, which are the sides of `batch`.

        Returns:
            [N, 8L] for the premises and [N, 8L] for the hypotheses. The columns are the four
            strategies on the forward states, followed by the four on the backward states.
        """
        cells = word_grid(batch)
        matches_by_direction = [
            _match_one_direction(
                _select_direction(premise, direction),
                _select_direction(hypothesis, direction),
                batch,
                cells,
                self.weight[direction].square(),
            )
            for direction in range(2)
        ]
        return [torch.cat(side, 1) for side in zip(*matches_by_direction, strict=True)]


def _select_direction(states: States, direction: int) -> States:
    """Return the forward half of `states` if `direction` is 0, or the backward half if it is 1."""
    return States(*(both.chunk(2, 1)[direction].contiguous() for both in states))


def _match_one_direction(
    premise: States, hypothesis: States, batch: Batch, cells: Grid, squared_weights: Tensor
) -> list[Tensor]:
    """Return [N, 4L] matches for each side, given the perspectives' `squared_weights` [4, L, D]."""
    full, max_pooling, attentive, max_attentive = squared_weights

    # Both sides need each cell's plain cosine [C], and its max-pooling cosines [C, L].
    cosine = inner_products(normalize(premise.words), normalize(hypothesis.words), cells)
    cell_cosines = _cell_cosines(premise.words, hypothesis.words, cells, max_pooling)

    def match_side(words: Tensor, layout: Runs, other: States, cells: Grid) -> Tensor:
        """Match `words`, which are the rows of `cells`, against the `other` side."""
        # The attentive mean should be divided by the sum of its weights. A cosine ignores the
        # length of a vector, so only the sign of that sum matters.
        weight_sum = group_sum(cosine.detach(), cells.row, cells.rows)
        mean = mix(other.words, cosine, cells) * torch.where(weight_sum < 0, -1, 1)[:, None]
        highest = group_max(cosine.detach(), cells.row, cells.rows).take(cells.row)
        closest_word = group_max(
            torch.where(cosine == highest, cells.column, 0), cells.row, cells.rows
        )
        matches = [
            _cosines(words, other.final.index_select(0, layout.pair), full),
            group_max(cell_cosines, cells.row, cells.rows),
            _cosines(words, mean, attentive),
            _cosines(words, other.words.index_select(0, closest_word), max_attentive),
        ]
        return torch.cat(matches, 1)

    return [
        match_side(premise.words, batch.premise.words, hypothesis, cells),
        match_side(hypothesis.words, batch.hypothesis.words, premise, cells.transposed()),
    ]


def _inverse_norms(vectors: Tensor, squared_weights: Tensor) -> Tensor:
    """Return 1 / |w * v| as [N, L], for `vectors` [N, D] and `squared_weights` [L, D]."""
    return linear(vectors * vectors, squared_weights).clamp(min=MIN_SQUARED_NORM).rsqrt()


def _cosines(a: Tensor, b: Tensor, squared_weights: Tensor) -> Tensor:
    """Return each perspective's cosine of each row of `a` and the same row of `b`, as [N, L]."""
    numerators = linear(a * b, squared_weights)
    return numerators * _inverse_norms(a, squared_weights) * _inverse_norms(b, squared_weights)


def _cell_cosines(
    premise: Tensor, hypothesis: Tensor, cells: Grid, squared_weights: Tensor
) -> Tensor:
    """Return each perspective's cosine of each cell's two words, as [C, L]."""
    premise_scale = _inverse_norms(premise, squared_weights)
    hypothesis_scale = _inverse_norms(hypothesis, squared_weights)
    numerators = linear(
        gather_product(premise, cells.row, hypothesis, cells.column), squared_weights
    )
    return numerators * gather_product(premise_scale, cells.row, hypothesis_scale, cells.column)
