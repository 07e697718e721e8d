"""Whether the triplets that an explanation ranks highest are the ones that the model relies on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from nli.batch import Batch
from nli.explain.explanation import check_explainable
from nli.explain.pushes import find_pushes, with_presence
from nli.features.arrays import Arrays
from nli.predict.predictor import Pair, Predictor
from nli.progress import progress_bar

MASKED = 0.2  # of a pair's triplets
RANKINGS = ("explanation", "random", "most_overlap", "least_overlap")


def faithfulness(predictor: Predictor, pairs: Iterable[Pair], seed: int) -> dict[str, Any]:
    """The mean fall in the predicted label's probability, when each ranking's top is masked."""
    check_explainable(predictor)
    rng, found = np.random.default_rng(seed), []
    for prepared in predictor.prepare(pairs):
        arrays, data = prepared.arrays, predictor.dataset(prepared.arrays)
        for k in progress_bar("Masking", iterable=range(len(arrays)), leave=False):
            found.append(_falls(predictor, data.batch(np.array([k])), _overlap(arrays, k), rng))
    falls, errors = np.mean(found, 0), np.std(found, 0) / len(found) ** 0.5
    return {
        "pairs": len(found),
        "fall": dict(zip(RANKINGS, falls.tolist(), strict=True)),
        "standard_error": dict(zip(RANKINGS, errors.tolist(), strict=True)),
        "times_random": float(falls[0] / falls[1]) if falls[1] > 0 else None,
    }


def _falls(
    predictor: Predictor, batch: Batch, overlap: np.ndarray, rng: np.random.Generator
) -> list[float]:
    found = find_pushes(predictor.model, batch)
    before, label = found.scores[0].softmax(0).max(0)
    chance, falls = rng.random(len(overlap)), []  # it also breaks the ties in overlap
    for rank in found.pushes[:, label].cpu().numpy(), chance, chance + overlap, chance - overlap:
        presence = torch.ones(len(rank), device=predictor.device)
        presence[np.argsort(-rank)[: max(round(MASKED * len(rank)), 1)]] = 0
        with torch.no_grad():
            after = predictor.model(with_presence(batch, presence)).logits[0].softmax(0)
        falls.append(float(before - after[label]))
    return falls


def _overlap(arrays: Arrays, pair: int) -> np.ndarray:
    """For each triplet, how many of its two words occur in the other passage."""
    sides = []
    for text in arrays.premise[pair], arrays.hypothesis[pair]:
        start = int(arrays.length[:text].sum())
        span = slice(start, start + int(arrays.length[text]))
        sides.append(([arrays.vocabulary[k].lower() for k in arrays.word[span]], arrays.head[span]))
    counts = []
    for (words, heads), (others, _) in zip(sides, sides[::-1], strict=True):
        shared = np.isin(words, others).astype(int)
        counts.append(shared + np.where(heads < 0, 0, shared[heads]))
    return np.concatenate(counts)
