"""Residual layers that go beyond the paper, over the premises' words and then the hypotheses'.

Shape letters: N words, C cells (pairs of words), W the width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from nli.nn.attention import align, attend, sameness
from nli.nn.batch import Batch
from nli.nn.output import Alignment
from nli.nn.packed import Dropout, inner_products, word_grid


@torch.no_grad()
def with_likeness(batch: Batch) -> Batch:
    return batch._replace(likeness=torch.stack(sameness(batch, word_grid(batch)), 1))


class Convolution(nn.Module):
    """Adds to each word a function of itself and its two neighbours."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(dropout)
        self.taps = nn.Linear(3 * width, width)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        position, length = batch.places
        own = self.dropout(self.norm(words))
        before = own.roll(1, 0) * (position > 0)[:, None]
        after = own.roll(-1, 0) * (position + 1 < length)[:, None]
        return words + gelu(self.taps(torch.cat([own, before, after], 1)))


class Round(nn.Module):
    """Adds to each word a comparison with its partners in the other passage, then convolves."""

    def __init__(self, width: int, dropout: float, likeness: bool) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(dropout)
        self.key, self.fuse = nn.Linear(width, width), nn.Linear(4 * width, width)
        self.sharpness = nn.Parameter(torch.tensor(width**-0.5))
        self.likeness = nn.Parameter(torch.tensor([1.0, 3.0])) if likeness else None
        self.convolution = Convolution(width, dropout)

    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, Alignment]:
        own, cells = self.norm(words), word_grid(batch)
        p, h = batch.split(self.key(self.dropout(own)))
        scores = self.sharpness * inner_products(p, h, cells)
        if self.likeness is not None and batch.likeness is not None:
            scores = scores + batch.likeness @ self.likeness
        alignment = align(scores, cells, batch.premise.presence, batch.hypothesis.presence)
        seen = torch.cat(attend(*batch.split(own), alignment)).to(own.dtype)
        compared = self.dropout(torch.cat([own, seen, own - seen, own * seen], 1))
        return self.convolution(words + gelu(self.fuse(compared)), batch), alignment


class Rounds(nn.ModuleList):
    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, list[Alignment]]:
        alignments = []
        for layer in self:
            words, alignment = layer(words, batch)
            alignments.append(alignment)
        return words, alignments
