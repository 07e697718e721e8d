"""A paired test of whether two models really differ in accuracy.

A difference can arise by chance in two ways: from which pairs happen to be in the test set, and
from the random seed of each training run. The test allows for both.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nli.evaluation.student_t import critical_value, two_sided_p_value


class Difference(NamedTuple):
    """How one model's accuracy differs from that of the reference model.

    Attributes:
        mean: The model's accuracy minus the reference's, as a fraction.
        margin: Half the width of the 95% confidence interval around `mean`. It is NaN if the
            data are too few or too uniform to estimate a variance from.
        p: The two-sided p-value, with Holm's correction for the number of models compared.
    """

    mean: float
    margin: float
    p: float


def compare(
    correct: Mapping[str, np.ndarray], reference: str, premises: np.ndarray
) -> dict[str, Difference]:
    """Test the accuracy of each model against that of a reference model, on the same pairs.

    This is a t-test in which the variance of the difference is the sum of two parts:

    - The variance due to the test pairs. Pairs that share a premise are not independent, so they
      count as one observation.
    - The variance between seeds, pooled over all the models that were trained with several seeds.

    The noise that a seed adds to single pairs is in both parts, so the test is conservative.

    Args:
        correct: For each model's name, an array of shape [seeds, pairs] that says whether the
            run with each seed predicted each pair correctly.
        reference: The name of the model that the others are compared with.
        premises: For each pair, a number that identifies its premise.

    Returns:
        The difference from the reference, for every model but the reference itself.
    """
    seed_accuracies = [runs.mean(1) for runs in correct.values()]
    seed_degrees = sum(len(accuracies) - 1 for accuracies in seed_accuracies)  # of freedom
    squared_deviations = sum(accuracies.var() * len(accuracies) for accuracies in seed_accuracies)
    pooled_seed_variance = squared_deviations / max(seed_degrees, 1)
    premise_indices = np.unique(premises, return_inverse=True)[1]
    pair_degrees = int(premise_indices.max())  # the number of distinct premises, minus one

    differences = {}
    for name, runs in correct.items():
        if name == reference:
            continue
        gain_by_pair = runs.mean(0) - correct[reference].mean(0)
        mean = float(gain_by_pair.mean())
        residual_by_premise = np.bincount(premise_indices, gain_by_pair - mean) / len(gain_by_pair)
        pair_variance = (residual_by_premise**2).sum() * (pair_degrees + 1) / max(pair_degrees, 1)
        seed_variance = pooled_seed_variance * (1 / len(runs) + 1 / len(correct[reference]))
        variance = float(pair_variance + seed_variance)
        if pair_degrees == 0 or variance == 0:  # the size of chance differences is unknown
            differences[name] = Difference(mean, margin=np.nan, p=1.0)
            continue
        standard_error = variance**0.5
        # The Welch-Satterthwaite equation gives the degrees of freedom of a sum of variances.
        degrees = variance**2 / float(
            pair_variance**2 / pair_degrees + seed_variance**2 / max(seed_degrees, 1)
        )
        differences[name] = Difference(
            mean,
            margin=critical_value(0.05, degrees) * standard_error,
            p=two_sided_p_value(mean / standard_error, degrees),
        )
    return _with_holm_correction(differences)


def _with_holm_correction(differences: dict[str, Difference]) -> dict[str, Difference]:
    """Raise the p-values to allow for the number of comparisons, by the Holm-Bonferroni method.

    Of n p-values, the smallest is multiplied by n, the next by n - 1, and so on. No corrected
    value may be above 1, or below the one before it.
    """
    corrected = dict(differences)
    previous_p = 0.0
    for rank, name in enumerate(sorted(differences, key=lambda name: differences[name].p)):
        scaled_p = min((len(differences) - rank) * differences[name].p, 1.0)
        previous_p = max(previous_p, scaled_p)
        corrected[name] = differences[name]._replace(p=previous_p)
    return corrected
