"""RHD's matching layer. docs/models.md derives the factored forms used here.

Shape letters: N words (one triplet each), K distinct heads, C cells (pairs of triplets),
W the width of words, D the hidden width.
"""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from nli.nn.batch import Batch, Passages, Sizes, round_up
from nli.nn.packed import (
    Grid,
    add_linear_relu,
    gather_product,
    gather_sum,
    grid,
    is_fused,
    word_grid,
)

COMPARISONS = ("rel", "head", "head_x", "dep", "dep_x")  # in the order of Eq. 7


class Triplets(NamedTuple):
    passages: Passages
    heads: Tensor  # [K, W]
    dependents: Tensor  # [N, W]


class Table(NamedTuple):
    """Each premise's triplets against its hypothesis's."""

    p: Triplets
    h: Triplets
    relations: Tensor
    cells: Grid
    sizes: Sizes
    likeness: Any = None  # [C, 2], if the model reads it

    @classmethod
    def of(cls, batch: Batch, words: Tensor, relations: Tensor, root: Tensor) -> Self:
        p, h = (
            Triplets(side, torch.cat([x, root.to(x.dtype)]).index_select(0, side.head_word), x)
            for side, x in zip(batch.sides, batch.split(words), strict=True)
        )
        return cls(p, h, relations, word_grid(batch), batch.sizes, batch.likeness)

    def swapped(self) -> "Table":
        cells = grid(self.h.passages.words, self.p.passages.words, self.sizes.words_by_words)
        return Table(self.h, self.p, self.relations, cells, self.sizes.swapped())

    @property
    def presence(self) -> tuple[Tensor | None, Tensor | None]:
        return self.p.passages.presence, self.h.passages.presence


class Compare(nn.Linear):
    """Eq. 5 on every cell of a grid. Only the product term is computed cell by cell."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(4 * width, hidden)

    def forward(self, a: Tensor, b: Tensor, row: Tensor, column: Tensor) -> Tensor:  # type: ignore[override]
        w1, w2, w3, w4 = self.weight.chunk(4, 1)
        apart = gather_sum([linear(a, w1 + w3, self.bias), linear(b, w2 - w3)], [row, column])
        return add_linear_relu(apart, gather_product(a, row, b, column), w4)


class Match(nn.Module):
    """Eq. 6 and 7. Each comparison is made once for each distinct pair of its arguments."""

    def __init__(self, width: int, relation_width: int, hidden: int, cross: bool) -> None:
        super().__init__()
        names = [name for name in COMPARISONS if cross or not name.endswith("_x")]
        self.g = nn.ModuleDict(
            {k: Compare(relation_width if k == "rel" else width, hidden) for k in names}
        )
        self.t1 = nn.Linear(len(names) * hidden, hidden)
        self.t2 = nn.Linear(hidden, hidden)
        self.likeness: nn.Parameter | None = None

    def forward(self, table: Table) -> Tensor:
        blocks = dict(zip(self.g, self.t1.weight.chunk(len(self.g), 1), strict=True))
        total = self._shared_terms(table, blocks)
        total = total if self.likeness is None else total + table.likeness @ self.likeness
        dep = self.g["dep"](table.p.dependents, table.h.dependents, *table.cells[:2])
        return self.t2(add_linear_relu(total, dep, blocks["dep"])).relu_()  # [C, D]

    def _shared_terms(self, table: Table, blocks: dict[str, Tensor]) -> Tensor:
        """T's first layer on the comparisons that many cells have in common."""
        p, h, relations, cells, sizes, _ = table
        count = len(relations)
        both = p.passages.relation.take(cells.row) * count + h.passages.relation.take(cells.column)
        if is_fused(relations):
            present, index = both.unique(return_inverse=True)
            present = pad(present, (0, round_up(len(present)) - len(present)))
        else:  # a GPU would have to tell the host how many are present, so it compares them all
            present, index = torch.arange(count**2, device=both.device), both
        compared = self.g["rel"](relations, relations, present // count, present % count)
        tables, indices = [linear(compared, blocks["rel"], self.t1.bias)], [index]

        p_heads = p.heads, p.passages.heads, p.passages.head.take(cells.row)
        h_heads = h.heads, h.passages.heads, h.passages.head.take(cells.column)
        p_dependents = p.dependents, p.passages.words, cells.row
        h_dependents = h.dependents, h.passages.words, cells.column
        for name, (a, rows, row), (b, columns, column), size in (
            ("head", p_heads, h_heads, sizes.heads_by_heads),
            ("head_x", p_heads, h_dependents, sizes.heads_by_words),
            ("dep_x", p_dependents, h_heads, sizes.words_by_heads),
        ):
            if name not in self.g:
                continue
            distinct = grid(rows, columns, size)
            tables.append(linear(self.g[name](a, b, distinct.row, distinct.column), blocks[name]))
            indices.append(distinct.cell(row, column))
        return gather_sum(tables, indices)
