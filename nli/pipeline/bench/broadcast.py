"""BiMPM with a straightforward matching layer, which `nli bench` uses as a reference for speed.

The layer is written as public implementations write it: passages are padded to the same length,
and every vector is broadcast over the perspectives. `nli.models.cbimpm.perspectives` explains the
perspectives and the four matching strategies.

Shape letters: B pairs, M and N the lengths of the longest passage on each of the two sides, D the
hidden width of one LSTM direction, L perspectives.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from nli.models.cbimpm.bimpm import BiMPM
from nli.nn.batch import Batch, Runs
from nli.nn.recurrent import States


class BroadcastBiMPM(nn.Module):
    """A `BiMPM` whose matching layer is replaced by `BroadcastMatching`, with the same weights.

    All other layers stay as they are, so any difference in speed comes from the matching layer.

    Args:
        model: The model to wrap. It is changed in place, so pass a copy if it is still needed.
    """

    def __init__(self, model: BiMPM) -> None:
        super().__init__()
        model.set_submodule("matching", BroadcastMatching(model.matching.weight))
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        """Return the logits [B, labels] for `batch`."""
        return self.model(batch).logits


class BroadcastMatching(nn.Module):
    """Computes the same result as `MultiPerspectiveMatching`, on padded tensors.

    Args:
        weight: [2 directions, 4 strategies, L, D] The perspectives' weights.
    """

    def __init__(self, weight: nn.Parameter) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, premise: States, hypothesis: States, batch: Batch) -> list[Tensor]:
        """Return [words, 8L] matches for `premise` and for `hypothesis`, the sides of `batch`."""
        premise_padded, premise_mask = _pad(premise.words, batch.premise.words)
        hypothesis_padded, hypothesis_mask = _pad(hypothesis.words, batch.hypothesis.words)
        premise_matches, hypothesis_matches = [], []
        for direction, weight in enumerate(self.weight):
            premise_words, hypothesis_words, premise_final, hypothesis_final = (
                states.chunk(2, -1)[direction]
                for states in (premise_padded, hypothesis_padded, premise.final, hypothesis.final)
            )
            rows, columns = premise_words[:, :, None], hypothesis_words[:, None]
            weighted = _perspective_cosines(rows, columns, weight[1])  # [B, M, N, L]
            plain = cosine_similarity(rows, columns, -1)  # [B, M, N]
            premise_matches += _match_side(
                premise_words,
                hypothesis_words,
                hypothesis_final,
                hypothesis_mask,
                weighted,
                plain,
                weight,
            )
            weighted, plain = weighted.transpose(1, 2), plain.transpose(1, 2)
            hypothesis_matches += _match_side(
                hypothesis_words,
                premise_words,
                premise_final,
                premise_mask,
                weighted,
                plain,
                weight,
            )
        return [
            torch.cat(premise_matches, -1)[premise_mask],
            torch.cat(hypothesis_matches, -1)[hypothesis_mask],
        ]


def _pad(words: Tensor, layout: Runs) -> tuple[Tensor, Tensor]:
    """Return packed `words` as a padded [B, M, width] tensor, and a [B, M] mask of real words."""
    position = torch.arange(int(layout.length.max()), device=words.device)
    mask = position < layout.length[:, None]
    return words[layout.start[:, None] + position.where(mask, 0)], mask


def _perspective_cosines(a: Tensor, b: Tensor, weight: Tensor) -> Tensor:
    """Return cos(w * a, w * b) for each row w of `weight` [L, D], in a new last dimension."""
    return cosine_similarity(a[..., None, :] * weight, b[..., None, :] * weight, -1)


def _match_side(
    words: Tensor,
    other_words: Tensor,
    other_final: Tensor,
    other_mask: Tensor,
    weighted_cosines: Tensor,
    plain_cosines: Tensor,
    weight: Tensor,
) -> list[Tensor]:
    """Match one side against the other, and return [B, M, L] for each of the four strategies.

    Args:
        words: [B, M, D] This side's LSTM states.
        other_words: [B, N, D] The other side's LSTM states.
        other_final: [B, D] The other side's final states.
        other_mask: [B, N] Which of the other side's positions hold real words.
        weighted_cosines: [B, M, N, L] The max-pooling strategy's cosines of every pair of words.
        plain_cosines: [B, M, N] The ordinary cosine of every pair of words.
        weight: [4, L, D] The perspectives' weights for each strategy.
    """
    full, _, attentive, max_attentive = weight
    attention = plain_cosines * other_mask[:, None]
    mean = attention @ other_words / attention.sum(2, keepdim=True)
    closest = plain_cosines.masked_fill(~other_mask[:, None], -torch.inf).argmax(2, keepdim=True)
    return [
        _perspective_cosines(words, other_final[:, None], full),
        weighted_cosines.masked_fill(~other_mask[:, None, :, None], -torch.inf).amax(2),
        _perspective_cosines(words, mean, attentive),
        _perspective_cosines(words, other_words.take_along_dim(closest, 1), max_attentive),
    ]
