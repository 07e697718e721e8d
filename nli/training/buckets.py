"""Pads training batches to a few fixed shapes, called buckets.

A compiled training step, like a CUDA graph, works for only one shape of input. With buckets, a
few compiled graphs serve nearly all batches.
"""

import math

import numpy as np

from nli.nn.batch import Dataset, Sizes

SCALES = (1.15, 1.4, 1.8, 2.5)  # each bucket's sizes, relative to those of an average micro-batch
SIZE_MULTIPLE = 16  # every size is rounded up to a multiple of this


class Buckets:
    """The fixed shapes for one dataset's micro-batches, which are the parts of a batch.

    Args:
        data: The training data.
        pairs: The largest number of pairs in a micro-batch.
        budget: The largest total `Dataset.cost` of a micro-batch.

    Attributes:
        shapes: The sizes of each bucket, from smallest to largest.
    """

    def __init__(self, data: Dataset, pairs: int, budget: int) -> None:
        self.data, self.pairs = data, pairs
        pairs_in_budget = max(budget / data.cost.mean(), 1)
        mean_sizes = data.pair_sizes.mean(0) * min(pairs, pairs_in_budget)
        self.shapes = [
            Sizes(*(SIZE_MULTIPLE * math.ceil(scale * size / SIZE_MULTIPLE) for size in mean_sizes))
            for scale in SCALES
        ]

    def fit(self, micro_batch: np.ndarray) -> tuple[np.ndarray, Sizes] | None:
        """Find the smallest bucket that holds the pairs with the indices `micro_batch`.

        Returns:
            The indices, padded to a fixed length with that of the dataset's empty pair, and the
            bucket's sizes. None if the pairs are too large for every bucket.
        """
        needed = self.data.sizes(micro_batch)
        for shape in self.shapes:
            # A padded batch needs at least one padding item of each kind, and one empty pair.
            if all(size < capacity for size, capacity in zip(needed, shape, strict=True)):
                padding = [self.data.filler] * (self.pairs + 1 - len(micro_batch))
                return np.append(micro_batch, padding), shape
        return None
