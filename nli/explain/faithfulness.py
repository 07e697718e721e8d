"""Whether the triplets that an explanation ranks highest are the ones that the model relies on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from nli.bundle.folder import Bundle
from nli.core.progress import progress_bar
from nli.explain.explanation import check_explainable
from nli.explain.pushes import find_pushes, with_presence
from nli.features.arrays import Arrays
from nli.features.batch import Batch
from nli.models.inference import BUDGET

MASKED = 0.2  # of a pair's triplets
RANKINGS = ("explanation", "random", "most_overlap", "least_overlap")


def faithfulness(
    bundle: Bundle, parts: Iterable[Arrays], seed: int, device: torch.device
) -> dict[str, Any]:
    """The mean fall in the predicted label's probability, when each ranking's top is masked."""
    check_explainable(bundle.description)
    rng, found = np.random.default_rng(seed), []
    for arrays in parts:
        data = bundle.description.dataset(arrays, device)
        pieces = list(data.pieces(np.arange(len(data)), BUDGET))
        for piece in progress_bar("Masking", iterable=pieces, leave=False):
            overlaps = [_overlap(arrays, pair) for pair in piece]
            found += _falls(bundle.model, data.batch(piece), overlaps, rng)
    falls, errors = np.mean(found, 0), np.std(found, 0) / len(found) ** 0.5
    return {
        "pairs": len(found),
        "fall": dict(zip(RANKINGS, falls.tolist(), strict=True)),
        "standard_error": dict(zip(RANKINGS, errors.tolist(), strict=True)),
        "times_random": float(falls[0] / falls[1]) if falls[1] > 0 else None,
    }


def _falls(
    model: torch.nn.Module, batch: Batch, overlaps: list[np.ndarray], rng: np.random.Generator
) -> list[list[float]]:
    """For each pair, under each ranking."""
    found = find_pushes(model, batch)
    before, label = found.scores.softmax(1).max(1, keepdim=True)
    owner = torch.cat([side.pair for side in batch.words])
    pushes = found.pushes.take_along_dim(label[owner], 1)[:, 0].cpu().numpy()
    presence = np.ones((len(RANKINGS), len(owner)), np.float32)
    for pair, overlap in enumerate(overlaps):
        own = np.flatnonzero(owner.cpu() == pair)
        chance = rng.random(len(own))  # it also breaks the ties in overlap
        ranks = np.stack([pushes[own], chance, chance + overlap, chance - overlap])
        top = np.argsort(-ranks)[:, : max(round(MASKED * len(own)), 1)]
        np.put_along_axis(presence, own[top], 0, 1)
    with torch.no_grad():
        masks = torch.tensor(presence, device=owner.device)
        outputs = [model(with_presence(batch, mask)) for mask in masks]
    after = [output.logits.softmax(1).take_along_dim(label, 1) for output in outputs]
    return (before - torch.cat(after, 1)).tolist()


def _overlap(arrays: Arrays, pair: int) -> np.ndarray:
    """For each triplet, how many of its two words occur in the other passage."""
    sides = [
        ([word.lower() for word in arrays.words(text)], arrays.head[arrays.span(text)])
        for text in (arrays.premise[pair], arrays.hypothesis[pair])
    ]
    counts = []
    for (words, heads), (others, _) in zip(sides, sides[::-1], strict=True):
        shared = np.isin(words, others).astype(int)
        counts.append(shared + np.where(heads < 0, 0, shared[heads]))
    return np.concatenate(counts)
