"""RHD as its paper writes it, in ordinary padded PyTorch: the reference for speed in `nli bench`.

`nli.models.rhd.model` explains the model. Equation numbers are those of Du, Zong and Su.

Shape letters: B pairs, M and N the lengths of the longest premise and the longest hypothesis,
W the width of a word vector, D the hidden width, L the number of context words on each side.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from nli.models.rhd.context import WindowContext
from nli.models.rhd.model import RHD
from nli.nn.batch import Batch, Passages


class PaddedTriplets(NamedTuple):
    """The (relation, head, dependent) triplets of one side of a batch, one for each word.

    Attributes:
        relation: [B, M, relation width] The vector of each word's dependency relation.
        head: [B, M, W] The vector of each word's head.
        dependent: [B, M, W] The vector of the word itself.
        mask: [B, M] True for a real word, and False for padding.
    """

    relation: Tensor
    head: Tensor
    dependent: Tensor
    mask: Tensor


class PaddedRHD(nn.Module):
    """Computes the same logits as an `RHD` model, with no packing and no shared comparisons.

    Args:
        model: An RHD model with the paper's architecture. Its weights are used, not copied.
    """

    def __init__(self, model: RHD) -> None:
        super().__init__()
        self.model: Any = model

    def forward(self, batch: Batch) -> Tensor:
        """Return the logits [B, labels] for `batch`."""
        model = self.model
        premise = self._triplets(batch.premise)  # Eq. 1 to 4
        hypothesis = self._triplets(batch.hypothesis)

        def compare(name: str, a: Tensor, b: Tensor) -> Tensor:  # Eq. 5
            a, b = torch.broadcast_tensors(a[:, :, None], b[:, None])
            layer = model.match.g.get_submodule(name)
            return linear(torch.cat([a, b, a - b, a * b], -1), *layer.parameters()).relu()

        elements = [  # Eq. 6, [B, M, N, D] each
            compare("rel", premise.relation, hypothesis.relation),
            compare("head", premise.head, hypothesis.head),
            compare("head_x", premise.head, hypothesis.dependent),
            compare("dep", premise.dependent, hypothesis.dependent),
            compare("dep_x", premise.dependent, hypothesis.head),
        ]
        # Eq. 7, [B, M, N, D].
        comparisons = model.match.t2(model.match.t1(torch.cat(elements, -1)).relu()).relu()
        scores = nn.Sequential(*model.score)(comparisons).squeeze(-1)  # Eq. 8, [B, M, N]

        by_row = scores.masked_fill(~hypothesis.mask[:, None], -torch.inf).softmax(2)  # Eq. 9
        by_column = scores.masked_fill(~premise.mask[:, :, None], -torch.inf).softmax(1)
        pooled = []
        for merged, mask in (
            (torch.einsum("bmn,bmnd->bmd", by_row, comparisons), premise.mask[..., None]),
            (torch.einsum("bmn,bmnd->bnd", by_column, comparisons), hypothesis.mask[..., None]),
        ):
            # Eq. 10, [B, D] each.
            pooled += [(merged * mask).sum(1), merged.masked_fill(~mask, -torch.inf).amax(1)]
        return model.q(model.dropout(torch.cat(pooled, 1)))  # Eq. 11

    def _triplets(self, passages: Passages) -> PaddedTriplets:
        """Pad `passages` to one length, and return the vectors of their triplets (Eq. 1 to 4)."""
        model, start, length = self.model, passages.words.start, passages.words.length
        position = torch.arange(int(length.max()), device=length.device)
        mask = position < length[:, None]
        word_index = torch.where(mask, start[:, None] + position, start[:, None])  # [B, M]

        relation_vectors = model.adapt.relation_vectors[passages.relation[word_index]]
        relations = model.adapt.relation(relation_vectors)
        words = model.adapt.word(model.dropout(passages.vectors[word_index]))
        if isinstance(model.context, WindowContext):
            words = _add_context(model.context, words, mask)
        head_position = passages.head_word[passages.head[word_index]] - start[:, None]
        is_root = head_position >= length[:, None]
        heads = words.take_along_dim(head_position.masked_fill(is_root, 0)[..., None], 1)
        heads = torch.where(is_root[..., None], model.root, heads)
        return PaddedTriplets(relations, heads, words, mask)


def _add_context(layer: WindowContext, words: Tensor, mask: Tensor) -> Tensor:
    """Apply Eq. 2 to 4 to `words` [B, M, W], whose `mask` is [B, M], with `layer`'s weights."""
    window, size = layer.window, 2 * layer.window + 1
    neighbours = pad(words, (0, 0, window, window)).unfold(1, size, 1).mT  # [B, M, 2L+1, W]
    distance = torch.arange(-window, window + 1, device=words.device).abs()
    in_passage = pad(mask, (window, window)).unfold(1, size, 1) | (distance == 0)
    centre = words[:, :, None].expand_as(neighbours)
    scores = layer.r(torch.cat([centre, neighbours, centre * neighbours], -1)).squeeze(-1)  # Eq. 2
    scores = (scores + layer.distance_weight * distance).masked_fill(~in_passage, -torch.inf)
    context = (scores.softmax(-1)[..., None] * neighbours).sum(2)  # Eq. 3
    return layer.f(torch.cat([words, context], -1)).relu()  # Eq. 4
