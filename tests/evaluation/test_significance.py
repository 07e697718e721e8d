"""The paired test of a difference in accuracy, against SciPy and on simulated runs."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from nli.evaluation.significance import compare


def one_run(rng, accuracy, pairs=2000):
    """Simulate which pairs one training run predicts correctly, with shape [1, pairs]."""
    return rng.random((1, pairs)) < accuracy


def test_with_one_seed_and_distinct_premises_it_is_the_paired_t_test():
    rng = np.random.default_rng(0)
    a, b = one_run(rng, 0.8), one_run(rng, 0.78)
    difference = compare({"a": a, "b": b}, "a", np.arange(2000))["b"]
    expected = ttest_rel(b[0] * 1.0, a[0] * 1.0)
    assert difference.p == pytest.approx(expected.pvalue)
    interval = difference.mean - difference.margin, difference.mean + difference.margin
    assert interval == pytest.approx(expected.confidence_interval())


def test_repeating_pairs_under_the_same_premise_does_not_change_the_result():
    rng = np.random.default_rng(0)
    runs = {"a": one_run(rng, 0.8), "b": one_run(rng, 0.78)}
    copied = {name: np.tile(run, 3) for name, run in runs.items()}
    once = compare(runs, "a", np.arange(2000))["b"]
    assert compare(copied, "a", np.tile(np.arange(2000), 3))["b"] == pytest.approx(once)


def test_p_values_have_the_holm_correction():
    rng, premises = np.random.default_rng(1), np.arange(2000)
    runs = {
        name: one_run(rng, accuracy)
        for name, accuracy in {"a": 0.8, "b": 0.76, "c": 0.78, "d": 0.79}.items()
    }
    uncorrected = {
        name: compare({"a": runs["a"], name: runs[name]}, "a", premises)[name].p for name in "bcd"
    }
    order = sorted(uncorrected, key=uncorrected.get)
    expected = np.maximum.accumulate(
        [uncorrected[name] * factor for name, factor in zip(order, (3, 2, 1), strict=True)]
    )
    corrected = compare(runs, "a", premises)
    assert [corrected[name].p for name in order] == pytest.approx(expected.clip(max=1))


@pytest.mark.parametrize(("gain", "low", "high"), [(0, 0, 0.07), (0.1, 0.9, 1)])
def test_seed_noise_is_rarely_significant_and_a_real_gain_usually_is(gain, low, high):
    """The fraction of trials that are significant must lie between `low` and `high`.

    Accuracy varies between seeds with a standard deviation of 2 points, which is three times the
    sampling error of the 4,000 pairs.
    """
    rng = np.random.default_rng(0)

    def three_runs(accuracy):
        return rng.random((3, 4000)) < rng.normal(accuracy, 0.02, (3, 1))

    trials = [
        compare({"a": three_runs(0.7), "b": three_runs(0.7 + gain)}, "a", np.arange(4000))
        for _ in range(300)
    ]
    assert low <= np.mean([trial["b"].p < 0.05 for trial in trials]) <= high


@pytest.mark.parametrize("premises", [[0, 1], [0, 0]])
def test_p_is_one_when_no_variance_can_be_estimated(premises):
    runs = {"a": np.zeros((1, 2), bool), "b": np.ones((1, 2), bool)}
    assert compare(runs, "a", np.array(premises))["b"].p == 1
