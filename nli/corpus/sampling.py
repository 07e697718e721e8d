"""Seeded samples of pairs."""

from collections.abc import Sequence

import numpy as np


def by_premise(premises: Sequence[str] | np.ndarray, size: int, seed: int) -> np.ndarray:
    """A mask of `size` pairs. All of a premise's pairs are in or out, but for the last drawn."""
    chosen = np.zeros(len(premises), bool)
    chosen[np.argsort(_turns(premises, seed), kind="stable")[:size]] = True
    return chosen


def whole_premises(premises: Sequence[str] | np.ndarray, size: int, seed: int) -> np.ndarray:
    """A mask of up to `size` pairs that divides no premise. If none fits, it takes the rarest."""
    turn = _turns(premises, seed)
    counts, drawn = np.bincount(turn), []
    for group, count in enumerate(counts.tolist()):
        if count <= size:
            drawn.append(group)
            size -= count
    return np.isin(turn, drawn or [counts.argmin()])


def _turns(premises: Sequence[str] | np.ndarray, seed: int) -> np.ndarray:
    """For each pair, when its premise is drawn."""
    numbers: dict[str, int] = {}
    group = np.array([numbers.setdefault(premise, len(numbers)) for premise in premises])
    return np.random.default_rng(seed).permutation(len(numbers))[group]
