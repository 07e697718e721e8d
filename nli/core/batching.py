"""Batches of texts for a model that pads them."""

from collections.abc import Iterator

import numpy as np


def by_length(lengths: np.ndarray, budget: int, most: int | None = None) -> Iterator[np.ndarray]:
    """Inputs of like length together, to save padding. Longest first, to show a lack of memory."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    while start < len(order):
        size = min(max(budget // lengths[order[start]], 1), most or len(order))
        yield order[start : start + size]
        start += size
