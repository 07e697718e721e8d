"""BiMPM with its matching as public ports write it: padded, and broadcast over the perspectives.

Shape letters: B pairs, M and N the longest of each side, L perspectives.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from nli.models.cbimpm.bimpm import BiMPM
from nli.nn.batch import Batch, Runs
from nli.nn.recurrent import States


class BroadcastBiMPM(nn.Module):
    def __init__(self, model: BiMPM) -> None:
        """Takes `model` over. All but the matching stays ours, so the ratio is the matching's."""
        super().__init__()
        model.set_submodule("matching", BroadcastMatching(model.matching.weight))
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        return self.model(batch).logits


class BroadcastMatching(nn.Module):
    def __init__(self, weight: nn.Parameter) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, p: States, h: States, batch: Batch) -> list[Tensor]:
        (a, a_mask), (b, b_mask) = map(_padded, (p.words, h.words), batch.words)
        premise, hypothesis = [], []
        for k, weight in enumerate(self.weight):
            a_k, b_k, a_end, b_end = (x.chunk(2, -1)[k] for x in (a, b, p.final, h.final))
            every = _perspectives(a_k[:, :, None], b_k[:, None], weight[1])  # [B, M, N, L]
            plain = cosine_similarity(a_k[:, :, None], b_k[:, None], -1)
            premise += _side(a_k, b_k, b_end, b_mask, every, plain, weight)
            hypothesis += _side(b_k, a_k, a_end, a_mask, every.transpose(1, 2), plain.mT, weight)
        return [torch.cat(premise, -1)[a_mask], torch.cat(hypothesis, -1)[b_mask]]


def _padded(words: Tensor, runs: Runs) -> tuple[Tensor, Tensor]:
    position = torch.arange(int(runs.length.max()), device=words.device)
    mask = position < runs.length[:, None]
    return words[runs.start[:, None] + position * mask], mask


def _perspectives(a: Tensor, b: Tensor, weight: Tensor) -> Tensor:
    return cosine_similarity(a[..., None, :] * weight, b[..., None, :] * weight, -1)


def _side(
    own: Tensor, other: Tensor, end: Tensor, mask: Tensor, every: Tensor, plain: Tensor, w: Tensor
) -> list[Tensor]:
    attention = plain * mask[:, None]
    mean = attention @ other / attention.sum(2, keepdim=True)
    closest = plain.masked_fill(~mask[:, None], -torch.inf).argmax(2, keepdim=True)
    return [
        _perspectives(own, end[:, None], w[0]),
        every.masked_fill(~mask[:, None, :, None], -torch.inf).amax(2),
        _perspectives(own, mean, w[2]),
        _perspectives(own, other.take_along_dim(closest, 1), w[3]),
    ]
