"""This project's additions to the RHD paper: convolution, cross-attention and word similarity.

The layers here are residual. Each takes the vectors of a batch's words, the premises' and then
the hypotheses', and returns vectors of the same shape.

Shape letters: N words, C cells (a cell is a premise word with a hypothesis word), W the width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from nli.nn.attention import align, attend, word_similarity
from nli.nn.batch import Batch
from nli.nn.output import Alignment
from nli.nn.packed import Dropout, inner_products, word_grid


@torch.no_grad()
def with_likeness(batch: Batch) -> Batch:
    """Return `batch` with its `likeness` filled in, which is two similarity features [C, 2].

    The first is 1 if the cell's two words have the same static vector, and 0 otherwise. The second
    is the cosine of those vectors.
    """
    return batch._replace(likeness=torch.stack(word_similarity(batch, word_grid(batch)), 1))


class Convolution(nn.Module):
    """A residual convolution over each word and its two neighbours in the same passage.

    Args:
        width: The width of the word vectors.
        dropout: The dropout rate on the convolution's input.
    """

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(dropout)
        self.taps = nn.Linear(3 * width, width)  # the weights for the window's three positions

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Return the `words` [N, W] of `batch` plus their convolution, as [N, W]."""
        position, length = batch.positions_and_lengths
        normed = self.dropout(self.norm(words))
        previous = normed.roll(1, 0) * (position > 0)[:, None]
        following = normed.roll(-1, 0) * (position + 1 < length)[:, None]
        return words + gelu(self.taps(torch.cat([normed, previous, following], 1)))


class Round(nn.Module):
    """One round of cross-attention between the two passages, followed by a convolution.

    Each word attends to the other passage, and is compared with the average that it attends to.

    Args:
        width: The width of the word vectors.
        dropout: The dropout rate inside the layer.
        likeness: Whether the features of `with_likeness` add to the attention scores.
    """

    def __init__(self, width: int, dropout: float, likeness: bool) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(dropout)
        self.key = nn.Linear(width, width)  # gives both the queries and the keys
        self.fuse = nn.Linear(4 * width, width)  # reads the comparison features
        self.sharpness = nn.Parameter(torch.tensor(width**-0.5))  # scales the dot products
        self.likeness = nn.Parameter(torch.tensor([1.0, 3.0])) if likeness else None
        self.convolution = Convolution(width, dropout)

    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, Alignment]:
        """Return new vectors for the `words` [N, W] of `batch`, and the attention weights."""
        normed, cells = self.norm(words), word_grid(batch)
        premise_keys, hypothesis_keys = batch.split(self.key(self.dropout(normed)))
        scores = self.sharpness * inner_products(premise_keys, hypothesis_keys, cells)  # [C]
        if self.likeness is not None and batch.likeness is not None:
            scores = scores + batch.likeness @ self.likeness
        alignment = align(scores, cells, batch.premise.presence, batch.hypothesis.presence)
        attended = torch.cat(attend(*batch.split(normed), alignment)).to(normed.dtype)  # [N, W]

        # These are the same features as in the paper's Eq. 5.
        features = torch.cat([normed, attended, normed - attended, normed * attended], 1)
        words = words + gelu(self.fuse(self.dropout(features)))
        return self.convolution(words, batch), alignment


class Rounds(nn.ModuleList):
    """A stack of `Round` layers. An empty stack leaves the words unchanged."""

    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, list[Alignment]]:
        """Return the `words` of `batch` after all rounds, and each round's attention weights."""
        alignments = []
        for layer in self:
            words, alignment = layer(words, batch)
            alignments.append(alignment)
        return words, alignments
