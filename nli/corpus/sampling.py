"""Draws reproducible random samples of pairs, keeping pairs with the same premise together.

NLI corpora pair each premise with several hypotheses. If those pairs were divided between a
training set and a validation set, the validation score would be too optimistic.
"""

from collections.abc import Sequence

import numpy as np


def sample_exact_size(premises: Sequence[str] | np.ndarray, size: int, seed: int) -> np.ndarray:
    """Return a boolean mask that selects `size` pairs, drawn one premise at a time.

    Only the premise that is drawn last may have just some of its pairs selected.

    Args:
        premises: The premise of each pair.
        size: The number of pairs to select. If there are fewer, all are selected.
        seed: The random seed.
    """
    selected = np.zeros(len(premises), bool)
    selected[np.argsort(_premise_ranks(premises, seed), kind="stable")[:size]] = True
    return selected


def whole_premises(premises: Sequence[str] | np.ndarray, size: int, seed: int) -> np.ndarray:
    """Return a boolean mask that selects up to `size` pairs, and all or none of a premise's pairs.

    If every premise has more than `size` pairs, the premise with the fewest pairs is selected.

    Args:
        premises: The premise of each pair.
        size: The largest number of pairs to select.
        seed: The random seed.
    """
    ranks = _premise_ranks(premises, seed)
    pair_counts = np.bincount(ranks)
    selected_ranks, remaining = [], size
    for rank, pair_count in enumerate(pair_counts.tolist()):
        if pair_count <= remaining:
            selected_ranks.append(rank)
            remaining -= pair_count
    return np.isin(ranks, selected_ranks or [int(pair_counts.argmin())])


def _premise_ranks(premises: Sequence[str] | np.ndarray, seed: int) -> np.ndarray:
    """Shuffle the distinct premises, and return for each pair its premise's position."""
    index_by_premise: dict[str, int] = {}
    indices = [index_by_premise.setdefault(premise, len(index_by_premise)) for premise in premises]
    return np.random.default_rng(seed).permutation(len(index_by_premise))[np.array(indices)]
