"""Batches of texts for a model that pads them."""

from collections.abc import Iterator

import numpy as np


def by_length(lengths: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Inputs of like length together, so that little is spent on padding."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    while start < len(order):
        size = max(budget // lengths[order[start]], 1)
        yield order[start : start + size]
        start += size
