"""Measuring faithfulness on a sample of a file: the work of `nli faithfulness`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from nli.core.progress import progress_bar
from nli.evaluation.faithfulness import faithfulness
from nli.inference.runner import Runner
from nli.inference.source import PairSource, input_pair


def measure_faithfulness(
    runner: Runner, source: PairSource, size: int, seed: int
) -> dict[str, Any]:
    """Explain some pairs, delete the words that matter most, and see how far the answers move.

    Args:
        runner: The loaded model. It parses the shortened texts afresh, like any others.
        source: The pairs. A column `highlights` may hold the words that people marked.
        size: The number of pairs to sample.
        seed: The seed of the sample, and of the random ranking that serves as a baseline.
    """
    chosen = set(np.random.default_rng(seed).permutation(source.size)[:size])
    pairs = [pair for index, pair in enumerate(source.pairs()) if index in chosen]
    explained = progress_bar("Explaining", iterable=runner.explanations(pairs), total=len(pairs))
    highlights = [pair.values.get("highlights") for pair in pairs]

    def probabilities(texts: Iterable[Sequence[str]]) -> list[dict[str, float]]:
        shortened = (
            input_pair(premise, hypothesis, "A shortened pair", runner.model)
            for premise, hypothesis in texts
        )
        return [prediction.probabilities for _, prediction in runner.predictions(shortened)]

    return faithfulness(list(explained), highlights, probabilities, seed)
