"""A few fixed batch shapes, so that a compiled step or a CUDA graph serves many batches."""

import math

import numpy as np

from nli.nn.batch import Dataset, Sizes

SCALES = (1.15, 1.4, 1.8, 2.5)  # of the mean piece
MULTIPLE = 16


class Buckets:
    def __init__(self, data: Dataset, pairs: int, budget: int) -> None:
        """Shapes for pieces of up to `pairs` pairs that cost up to `budget`."""
        self.data, self.pairs = data, pairs
        mean = data.pair_sizes.mean(0) * min(pairs, max(budget / data.cost.mean(), 1))
        self.shapes = [
            Sizes(*(MULTIPLE * math.ceil(scale * size / MULTIPLE) for size in mean))
            for scale in SCALES
        ]

    def fit(self, piece: np.ndarray) -> tuple[np.ndarray, Sizes] | None:
        """The piece with filler added, and the smallest shape that holds it, if any does."""
        needed = self.data.sizes(piece)
        for shape in self.shapes:
            if all(need < room for need, room in zip(needed, shape, strict=True)):
                return np.append(piece, [self.data.filler] * (self.pairs + 1 - len(piece))), shape
        return None
