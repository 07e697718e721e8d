"""What the paper's Table 5 puts in place of Eq. 5 to 9, and the second pass."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from nli.models.rhd.compare import Compare, Table
from nli.models.rhd.parts import Merge, Merged
from nli.nn.attention import align, attend
from nli.nn.packed import inner_products

Sides = list[Tensor]


class Whole(nn.Linear):
    """Each triplet as one vector: the paper's element-merged embedding."""

    def forward(self, table: Table) -> Sides:  # type: ignore[override]
        elements = (
            [
                table.relations.index_select(0, side.passages.relation),
                side.heads.index_select(0, side.passages.head),
                side.dependents,
            ]
            for side in (table.p, table.h)
        )
        return [nn.Linear.forward(self, torch.cat(each, 1)) for each in elements]


class InnerProducts(nn.Module):
    """In place of Eq. 8. In ablation A, the triplets come to it whole already."""

    def __init__(self, whole: Whole | None = None) -> None:
        super().__init__()
        self.whole = whole

    def forward(self, v: Sides, table: Table) -> Tensor:
        p, h = self.whole(table) if self.whole else v
        return inner_products(p, h, table.cells) / p.shape[1] ** 0.5


class WholeMatch(nn.Module):
    """Ablation A: G and T once for each triplet, against its mix of the other passage."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.g = Compare(width, hidden)
        self.t1, self.t2 = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)

    def forward(self, v: Sides, e: Tensor, table: Table) -> Merged:
        alignment = align(e, table.cells, *table.presence)
        return list(map(self._compare, v, attend(v[0], v[1], alignment))), alignment

    def _compare(self, own: Tensor, seen: Tensor) -> Tensor:
        each = torch.arange(len(own), device=own.device)
        return self.t2(self.t1(self.g(own, seen, each, each)).relu_()).relu_()


class SecondPass(Merge):
    """The hypothesis's side comes from the model's own Eq. 5 to 9, with the passages swapped."""

    def __init__(self, match: Callable[..., Tensor], score: Callable[..., Tensor]) -> None:
        super().__init__()
        self.shared = match, score  # in a tuple, so that their weights are not listed twice

    def forward(self, v: Tensor, e: Tensor, table: Table) -> Merged:
        (premise, _), alignment = super().forward(v, e, table)
        (match, score), swapped = self.shared, table.swapped()
        v = match(swapped)
        (hypothesis, _), other = super().forward(v, score(v, swapped), swapped)
        cell = other.cells.cell(table.cells.column, table.cells.row)
        return [premise, hypothesis], alignment._replace(hypothesis=other.premise.take(cell))
