"""Student's t distribution, for the significance test in `significance.py`.

SciPy has this distribution too. It is computed here so that `nli compare` works in an
installation without SciPy.
"""

import math
from itertools import count

TOLERANCE = 1e-14  # the relative change at which an iteration counts as converged


def two_sided_p_value(t: float, degrees_of_freedom: float) -> float:
    """Return the probability of a t statistic that is at least as far from zero as `t`.

    Args:
        t: The observed statistic.
        degrees_of_freedom: Any positive number. It need not be a whole number.
    """
    # The probability is the regularized incomplete beta function I_x(a, b) at these values.
    a, b = degrees_of_freedom / 2, 0.5
    x = degrees_of_freedom / (degrees_of_freedom + t**2)
    one_minus_x = t**2 / (degrees_of_freedom + t**2)  # more exact than subtracting
    if one_minus_x == 0:
        return 1.0
    if x < (a + 1) / (a + b + 2):
        return _incomplete_beta(x, a, b)
    # For larger x the function converges slowly, so use I_x(a, b) = 1 - I_(1-x)(b, a).
    return 1 - _incomplete_beta(one_minus_x, b, a)


def critical_value(p_value: float, degrees_of_freedom: float) -> float:
    """Return the positive t statistic that has a given two-sided p-value, found by bisection.

    Args:
        p_value: A probability between 0 and 1, such as 0.05 for a 95% confidence interval.
        degrees_of_freedom: Any positive number. It need not be a whole number.
    """
    low, high = 0.0, 1.0
    while two_sided_p_value(high, degrees_of_freedom) > p_value:
        high *= 2
    while high - low > TOLERANCE * high:
        middle = (low + high) / 2
        if two_sided_p_value(middle, degrees_of_freedom) > p_value:
            low = middle
        else:
            high = middle
    return high


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Return the regularized incomplete beta function I_x(a, b), for 0 < x < 1.

    It equals x^a (1 - x)^b / (a B(a, b)), divided by the continued fraction
    1 + d1 / (1 + d2 / (1 + ...)). Lentz's method evaluates the fraction from left to right: it
    tracks the ratios between the numerators, and the denominators, of successive approximations.
    """
    fraction, numerator_ratio, denominator_ratio = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        if step % 2:
            term = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        else:
            term = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        numerator_ratio = 1 + term / numerator_ratio
        denominator_ratio = 1 / (1 + term * denominator_ratio)
        change = numerator_ratio * denominator_ratio
        fraction *= change
        if step % 2 and abs(change - 1) < TOLERANCE:  # even steps change it very little
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
