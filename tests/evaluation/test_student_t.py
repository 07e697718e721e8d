"""Our Student's t distribution agrees with SciPy's."""

import pytest
from scipy import stats

from nli.evaluation.student_t import critical_value, two_sided_p_value

DEGREES_OF_FREEDOM = [1, 1.5, 2, 7.3, 100, 9_999, 1_000_000]


@pytest.mark.parametrize("degrees", DEGREES_OF_FREEDOM)
def test_p_values_agree_with_scipy(degrees):
    for t in (0, 1e-6, 0.3, -1, 1.7, 1.75, 1.96, 3, -8, 30, 1e4):
        expected = 2 * stats.t.sf(abs(t), degrees)
        assert two_sided_p_value(t, degrees) == pytest.approx(expected, rel=1e-7, abs=1e-300)


@pytest.mark.parametrize("degrees", DEGREES_OF_FREEDOM)
def test_critical_values_agree_with_scipy(degrees):
    assert critical_value(0.05, degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-8)
