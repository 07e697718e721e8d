"""Product quantisation (Jégou, Douze and Schmid 2011): k-means on each short slice of a vector."""

import numpy as np

from nli.text.vectors.compressed import CENTROIDS

SLICE_WIDTH = 4
ITERATIONS = 12
MAX_TRAINING_ROWS = 16_384
ROWS_AT_ONCE = 512  # Their distances to the centroids fit in the processor's cache.


def quantize(
    matrix: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Learn a codebook for the rows of a matrix, and encode them.

    Args:
        matrix: [rows, width], where the width is a multiple of `SLICE_WIDTH`.
        generator: The source of randomness for k-means.

    Returns:
        The float16 codebook [slices, CENTROIDS, SLICE_WIDTH], the codes [rows, slices], and the
        matrix that those codes decode to.
    """
    codebook, codes, decoded = [], [], []
    for columns in np.split(matrix, matrix.shape[1] // SLICE_WIDTH, axis=1):
        points = np.ascontiguousarray(columns)
        centroids = _k_means(generator.permutation(points)[:MAX_TRAINING_ROWS]).astype(np.float16)
        nearest = _nearest(points, centroids.astype(np.float32))
        codebook.append(centroids)
        codes.append(nearest.astype(np.uint8))
        decoded.append(centroids[nearest])
    return np.stack(codebook), np.stack(codes, axis=1), np.hstack(decoded, dtype=np.float32)


def _k_means(points: np.ndarray) -> np.ndarray:
    """Lloyd's algorithm, starting from the first points, which the caller has shuffled."""
    centroids = np.resize(points, (CENTROIDS, SLICE_WIDTH))
    for _ in range(ITERATIONS):
        nearest = _nearest(points, centroids)
        counts = np.bincount(nearest, minlength=CENTROIDS)
        sums = np.stack([np.bincount(nearest, column, CENTROIDS) for column in points.T], axis=1)
        used = counts > 0
        centroids[used] = sums[used] / counts[used, None]
    return centroids


def _nearest(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    # The nearest centroid c to a point p is the one with the greatest p.c - c.c / 2.
    half_squares = np.square(centroids).sum(axis=1) / 2
    parts = np.split(points, range(ROWS_AT_ONCE, len(points), ROWS_AT_ONCE))
    return np.concatenate([(part @ centroids.T - half_squares).argmax(axis=1) for part in parts])
