"""The paper's parts, but for its context and its matching layer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nli.models.rhd.compare import Table
from nli.models.rhd.settings import RHDSettings
from nli.nn.attention import align
from nli.nn.batch import Batch
from nli.nn.encoder import Encoder
from nli.nn.output import Alignment
from nli.nn.packed import Dropout, group_max, group_sum, merge, tanh_score

Merged = tuple[Sequence[Tensor], Alignment]  # the premises' [N, D] and the hypotheses'


class Adapt(nn.Module):
    """Eq. 1, on static vectors or on an encoder's: the premises' words, then the hypotheses'."""

    def __init__(self, settings: RHDSettings, width: int, relations: int) -> None:
        super().__init__()
        self.encoder: Encoder | None = None
        self.together, self.dropout = (
            settings.encoder_reads == "together",
            Dropout(settings.dropout),
        )
        self.relation_vectors = nn.Parameter(torch.randn(relations, settings.relation_dim))
        self.relation = nn.Linear(settings.relation_dim, settings.relation_dim)
        self.word = nn.Linear(width, settings.word_dim)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors = self.encoder.words(batch, self.together) if self.encoder else batch.vectors
        return self.word(self.dropout(vectors)), self.relation(self.relation_vectors)


class Score(nn.ModuleList):
    """Eq. 8."""

    def __init__(self, hidden: int) -> None:
        layers = nn.Linear(hidden, hidden, bias=False), nn.Tanh(), nn.Linear(hidden, 1, bias=False)
        super().__init__(layers)
        self.likeness: nn.Parameter | None = None

    def forward(self, v: Tensor, table: Table) -> Tensor:
        scores = tanh_score(v, self[0], self[2])
        return scores if self.likeness is None else scores + table.likeness @ self.likeness


class Merge(nn.Module):
    """Eq. 9: for each triplet, its comparisons with the whole other passage."""

    def forward(self, v: Tensor, e: Tensor, table: Table) -> Merged:
        cells, alignment = table.cells, align(e, table.cells, *table.presence)
        by_row = alignment.premise, cells.row, cells.rows
        by_column = alignment.hypothesis, cells.column, cells.columns
        return merge(v, by_row, by_column), alignment


class Pool(nn.Module):
    """Eq. 10: each passage's sum, or its mean, and its maximum."""

    def __init__(self, mean: bool) -> None:
        super().__init__()
        self.mean = mean

    def forward(self, merged: Tensor, batch: Batch) -> Tensor:
        pooled = []
        for vectors, side in zip(batch.split(merged), batch.sides, strict=True):
            groups = side.words.pair, len(side.words.length)
            vectors = vectors if side.presence is None else vectors * side.presence[:, None]
            count = side.words.length.clamp(min=1)[:, None] if self.mean else 1
            pooled += [group_sum(vectors, *groups) / count, group_max(vectors, *groups)]
        return torch.cat(pooled, 1)


class Unchanged(nn.Module):
    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        return words
