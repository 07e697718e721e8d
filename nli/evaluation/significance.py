"""Whether a difference in accuracy is more than the chance of the test pairs and of the seeds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats


class Difference(NamedTuple):
    mean: float
    margin: float  # half the width of its 95% interval
    p: float  # two-sided, with Holm's correction for all the comparisons


def compare(
    correct: Mapping[str, np.ndarray], reference: str, premises: np.ndarray
) -> dict[str, Difference]:
    """Each variant less the reference, from which [seeds, pairs] each got right.

    The variance has two parts. One is that of the pair-by-pair differences, in which pairs with the
    same premise count as one draw. The other is that between seeds, pooled over all the variants
    that have several. Both hold the seeds' noise on single pairs, so the test errs toward doubt.
    """
    accuracies = [runs.mean(1) for runs in correct.values()]
    seed_freedom = sum(len(each) - 1 for each in accuracies)
    between_seeds = sum(each.var() * len(each) for each in accuracies) / max(seed_freedom, 1)
    cluster = np.unique(premises, return_inverse=True)[1]
    pair_freedom = int(cluster.max())

    found = {}
    for name, runs in correct.items():
        if name == reference:
            continue
        gains = runs.mean(0) - correct[reference].mean(0)
        mean = float(gains.mean())
        sums = np.bincount(cluster, gains - mean) / len(gains)
        of_pairs = (sums**2).sum() * (pair_freedom + 1) / max(pair_freedom, 1)
        of_seeds = between_seeds * (1 / len(runs) + 1 / len(correct[reference]))
        if not pair_freedom or not of_pairs + of_seeds:  # nothing to estimate chance from
            found[name] = Difference(mean, np.nan, 1.0)
            continue
        error = (of_pairs + of_seeds) ** 0.5
        # Welch and Satterthwaite's degrees of freedom
        t = stats.t(error**4 / (of_pairs**2 / pair_freedom + of_seeds**2 / max(seed_freedom, 1)))
        found[name] = Difference(mean, t.ppf(0.975) * error, 2 * t.sf(abs(mean) / error))

    floor = 0.0
    for rank, name in enumerate(sorted(found, key=lambda name: found[name].p)):
        floor = max(floor, min((len(found) - rank) * found[name].p, 1.0))
        found[name] = found[name]._replace(p=floor)
    return found
