"""RHD as the paper writes it, in ordinary padded PyTorch: what `nli bench` measures us against.

Shape letters: B pairs, M and N the longest premise and hypothesis, W words' width, D hidden width.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from nli.models.rhd.context import WindowContext
from nli.models.rhd.model import RHD
from nli.nn.batch import Batch, Passages


class PaddedRHD(nn.Module):
    def __init__(self, model: RHD) -> None:
        """The same function as `model`, on its very weights."""
        super().__init__()
        self.model: Any = model

    def forward(self, batch: Batch) -> Tensor:
        model = self.model
        p_rel, p_head, p_dep, p_mask = self.triplets(batch.premise)
        h_rel, h_head, h_dep, h_mask = self.triplets(batch.hypothesis)

        def comp(name: str, a: Tensor, b: Tensor) -> Tensor:
            a, b = torch.broadcast_tensors(a[:, :, None], b[:, None])
            g = model.match.g.get_submodule(name)
            return linear(torch.cat([a, b, a - b, a * b], -1), *g.parameters()).relu()

        parts = [
            comp("rel", p_rel, h_rel),
            comp("head", p_head, h_head),
            comp("head_x", p_head, h_dep),
            comp("dep", p_dep, h_dep),
            comp("dep_x", p_dep, h_head),
        ]
        v = model.match.t2(model.match.t1(torch.cat(parts, -1)).relu()).relu()  # [B, M, N, D]
        e = nn.Sequential(*model.score)(v).squeeze(-1)
        by_row = e.masked_fill(~h_mask[:, None], -torch.inf).softmax(2)
        by_column = e.masked_fill(~p_mask[:, :, None], -torch.inf).softmax(1)
        pooled = []
        for merged, mask in (
            (torch.einsum("bmn,bmnd->bmd", by_row, v), p_mask[..., None]),
            (torch.einsum("bmn,bmnd->bnd", by_column, v), h_mask[..., None]),
        ):
            pooled += [(merged * mask).sum(1), merged.masked_fill(~mask, -torch.inf).amax(1)]
        return model.q(model.dropout(torch.cat(pooled, 1)))

    def triplets(self, passages: Passages) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        model, runs = self.model, passages.words
        position = torch.arange(int(runs.length.max()), device=runs.length.device)
        mask = position < runs.length[:, None]
        word = torch.where(mask, runs.start[:, None] + position, runs.start[:, None])  # [B, M]

        relations = model.adapt.relation(model.adapt.relation_vectors[passages.relation[word]])
        words = model.adapt.word(model.dropout(passages.vectors[word]))
        if isinstance(model.context, WindowContext):
            words = _enhance(model.context, words, mask)
        head = passages.head_word[passages.head[word]] - runs.start[:, None]
        is_root = head >= runs.length[:, None]
        heads = words.take_along_dim(head.masked_fill(is_root, 0)[..., None], 1)
        return relations, torch.where(is_root[..., None], model.root, heads), words, mask


def _enhance(context: WindowContext, words: Tensor, mask: Tensor) -> Tensor:
    reach = context.window
    near = pad(words, (0, 0, reach, reach)).unfold(1, 2 * reach + 1, 1).mT  # [B, M, 2L+1, W]
    distance = torch.arange(-reach, reach + 1, device=words.device).abs()
    inside = pad(mask, (reach, reach)).unfold(1, 2 * reach + 1, 1) | (distance == 0)
    own = words[:, :, None].expand_as(near)
    association = context.r(torch.cat([own, near, own * near], -1)).squeeze(-1)
    scores = (association + context.distance_weight * distance).masked_fill(~inside, -torch.inf)
    mixed = (scores.softmax(-1)[..., None] * near).sum(2)
    return context.f(torch.cat([words, mixed], -1)).relu()
