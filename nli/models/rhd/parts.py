"""RHD's smaller layers: input projection (Eq. 1), attention (Eq. 8 and 9) and pooling (Eq. 10).

A triplet is a word with its dependency relation and its head. A cell is one premise triplet with
one hypothesis triplet of the same pair.

Shape letters: B pairs, N words (one triplet each), C cells, W the width of a word vector, D the
hidden width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nli.models.rhd.compare import TripletGrid
from nli.models.rhd.settings import RHDSettings
from nli.nn.attention import align
from nli.nn.batch import Batch
from nli.nn.encoder import Encoder
from nli.nn.output import Alignment
from nli.nn.packed import Dropout, group_max, group_sum, tanh_score, weighted_group_sums

# The result of Eq. 9: an [N, D] tensor for the premises and one for the hypotheses, and the
# attention weights that produced them.
Merged = tuple[Sequence[Tensor], Alignment]


class InputProjection(nn.Module):
    """Eq. 1: a linear map of the word vectors, and another of the relations' learned vectors.

    The word vectors are the batch's static ones, unless `nli.models.rhd.build` has set the
    attribute `encoder`.

    Args:
        settings: The model's settings.
        width: The width of the static vectors, or of the encoder's output.
        relations: The number of dependency relations.
    """

    def __init__(self, settings: RHDSettings, width: int, relations: int) -> None:
        super().__init__()
        self.encoder: Encoder | None = None
        self.together = settings.encoder_reads == "together"
        self.dropout = Dropout(settings.dropout)
        self.relation_vectors = nn.Parameter(torch.randn(relations, settings.relation_dim))
        self.relation = nn.Linear(settings.relation_dim, settings.relation_dim)
        self.word = nn.Linear(width, settings.word_dim)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the word vectors of `batch` ([N, W], premises first) and the relation vectors."""
        vectors = self.encoder.words(batch, self.together) if self.encoder else batch.vectors
        return self.word(self.dropout(vectors)), self.relation(self.relation_vectors)


class AttentionScore(nn.ModuleList):
    """Eq. 8: scores each comparison vector, of width `hidden`, with one tanh hidden layer."""

    def __init__(self, hidden: int) -> None:
        layers = nn.Linear(hidden, hidden, bias=False), nn.Tanh(), nn.Linear(hidden, 1, bias=False)
        super().__init__(layers)
        # [2] The weights of the two features in `TripletGrid.likeness`, same word and cosine.
        # `nli.models.rhd.build` creates them if the setting `model.likeness` is true.
        self.likeness: nn.Parameter | None = None

    def forward(self, comparisons: Tensor, triplets: TripletGrid) -> Tensor:
        """Return the score [C] of the `comparisons` [C, D] in each cell of `triplets`."""
        scores = tanh_score(comparisons, self[0], self[2])
        return scores if self.likeness is None else scores + triplets.likeness @ self.likeness


class MergeComparisons(nn.Module):
    """Eq. 9: gives each triplet the attention-weighted average of all its comparisons."""

    def forward(self, comparisons: Tensor, scores: Tensor, triplets: TripletGrid) -> Merged:
        """Average `comparisons` [C, D] over each row and each column of the grid of `triplets`.

        The weights are the softmax of `scores` [C] over that row or column.
        """
        cells = triplets.cells
        alignment = align(scores, cells, *triplets.presence)
        by_row = alignment.premise, cells.row, cells.rows
        by_column = alignment.hypothesis, cells.column, cells.columns
        return weighted_group_sums(comparisons, by_row, by_column), alignment


class PassagePooling(nn.Module):
    """Eq. 10: pools each passage's triplets by their sum and by their maximum.

    Args:
        mean: Whether to divide the sum by the passage's length, which the paper does not do.
    """

    def __init__(self, mean: bool) -> None:
        super().__init__()
        self.mean = mean

    def forward(self, merged: Tensor, batch: Batch) -> Tensor:
        """Pool `merged` [N, D] into [B, 4D]: two vectors for each passage of a pair in `batch`."""
        pooled = []
        for vectors, side in zip(batch.split(merged), batch.sides, strict=True):
            pair, pairs = side.words.pair, len(side.words.length)
            if side.presence is not None:  # set only to explain a prediction; see `nli.nn.pushes`
                vectors = vectors * side.presence[:, None]
            divisor = side.words.length.clamp(min=1)[:, None] if self.mean else 1
            pooled += [group_sum(vectors, pair, pairs) / divisor, group_max(vectors, pair, pairs)]
        return torch.cat(pooled, 1)


class Unchanged(nn.Module):
    """An identity layer that takes the place of an optional layer which is turned off."""

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Return `words` as they are, and ignore `batch`."""
        return words
