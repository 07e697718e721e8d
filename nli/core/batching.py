"""Grouping inputs of similar length into batches, so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np


def batches_by_length(
    lengths: np.ndarray, budget: int, max_inputs: int | None = None
) -> Iterator[np.ndarray]:
    """Yield the indices of each batch's inputs.

    The longest inputs come first, so that a run that needs too much memory fails early.

    Args:
        lengths: The length of each input, in tokens or any other unit.
        budget: The largest padded size of a batch: its number of inputs times its longest length.
            An input that is longer than this is a batch by itself.
        max_inputs: The largest number of inputs in a batch, or None for no such limit.
    """
    longest_first = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(longest_first):
        fit_in_budget = max(budget // lengths[longest_first[start]], 1)
        batch_size = min(fit_in_budget, max_inputs or len(longest_first))
        yield longest_first[start : start + batch_size]
        start += batch_size
