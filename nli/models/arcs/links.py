"""What a batch's trees and vectors say before any layer has run.

Shape letters: N words (the premises', then the hypotheses'), C cells (pairs of words).
"""

from typing import NamedTuple

import torch
from torch import Tensor

from nli.nn.attention import sameness
from nli.nn.batch import Batch
from nli.nn.packed import Grid, word_grid

LIKENESSES = 8


class Links(NamedTuple):
    relation: Tensor  # [N]
    head: Tensor  # [N] an index into the words, where a root is its own
    has_head: Tensor  # [N, 1]
    has_before: Tensor  # [N, 1]
    has_after: Tensor  # [N, 1]
    cells: Grid
    likeness: Tensor  # [C, LIKENESSES]


@torch.no_grad()
def links_of(batch: Batch) -> Links:
    (position, length), head, cells = batch.places, batch.governors, word_grid(batch)
    own = torch.arange(len(head), device=head.device)
    relation = torch.cat([side.relation for side in batch.sides])
    before, after = own - (position > 0).long(), own + (position + 1 < length).long()
    same, cosine = sameness(batch, cells)

    def between(values: Tensor, neighbour: Tensor) -> Tensor:
        """For each cell, the value of the cell of its two words' neighbours, if both have one."""
        (row, column), (has_row, has_column) = batch.split(neighbour), batch.split(neighbour != own)
        cell = cells.cell(
            row.take(cells.row).clamp(max=len(row) - 1), column.take(cells.column) - len(row)
        )
        return (
            values.take(cell.clamp(min=0)) * has_row.take(cells.row) * has_column.take(cells.column)
        )

    p_relation, h_relation = batch.split(relation)
    same_relation = (p_relation.take(cells.row) == h_relation.take(cells.column)).to(same.dtype)
    same_head = between(same, head)
    likeness = [same, cosine, same_relation, same_head, between(cosine, head)]
    likeness += [same * same_relation * same_head, between(same, before), between(same, after)]
    has = ((neighbour != own)[:, None].to(same.dtype) for neighbour in (head, before, after))
    return Links(relation, head, next(has), next(has), next(has), cells, torch.stack(likeness, 1))
