"""Multi-perspective matching, as matrix products over packed lists.

A perspective w compares a and b by cos(w*a, w*b). Its numerator is (a*b) @ w², and its norms are
the roots of a² @ w² and b² @ w², so no vector is ever copied for each perspective.

Shape letters: N words, C cells, D the width of one LSTM direction, L perspectives.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from nli.nn.batch import Batch, Runs
from nli.nn.packed import Grid, gather_product, group_max, group_sum, inner_products, mix, word_grid
from nli.nn.recurrent import States

STRATEGIES = ("full", "max-pooling", "attentive", "max-attentive")
TINY = 1e-12  # the least squared norm


def inverse_norms(x: Tensor, squares: Tensor) -> Tensor:
    return linear(x * x, squares).clamp(min=TINY).rsqrt()


def cosines(a: Tensor, b: Tensor, squares: Tensor) -> Tensor:
    """[N, L], from two [N, D] and the perspectives' squared weights [L, D]."""
    return linear(a * b, squares) * inverse_norms(a, squares) * inverse_norms(b, squares)


class Matching(nn.Module):
    def __init__(self, hidden: int, perspectives: int) -> None:
        super().__init__()
        shape = 2, len(STRATEGIES), perspectives, hidden
        self.weight = nn.Parameter(torch.randn(shape) * (2 / hidden) ** 0.5)

    def forward(self, p: States, h: States, batch: Batch) -> list[Tensor]:
        """[N, 8L] for each side: the forward LSTM's four strategies, then the backward one's."""
        cells = word_grid(batch)
        found = [
            _match(_direction(p, k), _direction(h, k), batch, cells, self.weight[k].square())
            for k in range(2)
        ]
        return [torch.cat(side, 1) for side in zip(*found, strict=True)]


def _direction(states: States, k: int) -> States:
    return States(*(x.chunk(2, 1)[k].contiguous() for x in states))


def _match(p: States, h: States, batch: Batch, cells: Grid, squares: Tensor) -> list[Tensor]:
    full, pooling, attentive, max_attentive = squares
    # Both sides share these two. The first is [C], the second [C, L].
    plain = inner_products(normalize(p.words), normalize(h.words), cells)
    p_norms, h_norms = inverse_norms(p.words, pooling), inverse_norms(h.words, pooling)
    weighted = linear(gather_product(p.words, cells.row, h.words, cells.column), pooling)
    weighted = weighted * gather_product(p_norms, cells.row, h_norms, cells.column)

    def side(own: Tensor, runs: Runs, other: States, cells: Grid) -> Tensor:
        # A cosine ignores length, so of the division by the weights' sum only the sign is left.
        total = group_sum(plain.detach(), cells.row, cells.rows)
        mean = mix(other.words, plain, cells) * torch.where(total < 0, -1, 1)[:, None]
        top = group_max(plain.detach(), cells.row, cells.rows).take(cells.row)
        closest = group_max(cells.column * (plain == top), cells.row, cells.rows)
        strategies = [
            cosines(own, other.final.index_select(0, runs.pair), full),
            group_max(weighted, cells.row, cells.rows),
            cosines(own, mean, attentive),
            cosines(own, other.words.index_select(0, closest), max_attentive),
        ]
        return torch.cat(strategies, 1)

    return [
        side(p.words, batch.premise.words, h, cells),
        side(h.words, batch.hypothesis.words, p, cells.transposed()),
    ]
