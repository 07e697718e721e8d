"""Soft alignment between the two passages. Shape letters: N words, C cells, D any width."""

from torch import Tensor
from torch.nn.functional import normalize

from nli.nn.batch import Batch
from nli.nn.output import Alignment
from nli.nn.packed import Grid, group_softmax, inner_products, mix

SAME = 0.9999  # a cosine above which two vectors are one word's
ABSENT = 1e-30  # in place of 0, so that a wholly masked passage still has an alignment


def sameness(batch: Batch, cells: Grid) -> tuple[Tensor, Tensor]:
    """For each cell, whether its two static vectors are the same, and their cosine."""
    p, h = (normalize(side.vectors) for side in batch.sides)
    cosine = inner_products(p, h, cells)
    return (cosine > SAME).to(cosine.dtype), cosine


def align(
    scores: Tensor, cells: Grid, rows: Tensor | None = None, columns: Tensor | None = None
) -> Alignment:
    """A softmax along each axis of one grid of scores, weighted by any items' presence."""

    def among(presence: Tensor | None, item: Tensor) -> Tensor:
        return scores if presence is None else scores + (presence + ABSENT).log().take(item)

    by_row = group_softmax(among(columns, cells.column), cells.row, cells.rows)
    by_column = group_softmax(among(rows, cells.row), cells.column, cells.columns)
    return Alignment(cells, by_row, by_column)


def attend(p: Tensor, h: Tensor, alignment: Alignment) -> tuple[Tensor, Tensor]:
    """What each premise word sees of the hypothesis, and each hypothesis word of the premise."""
    cells = alignment.cells
    return mix(h, alignment.premise, cells), mix(p, alignment.hypothesis, cells.transposed())
