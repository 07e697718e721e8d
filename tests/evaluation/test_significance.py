import numpy as np
import pytest
from scipy.stats import ttest_rel

from nli.evaluation.significance import compare


def one_run(rng, accuracy, pairs=2000):
    return rng.random((1, pairs)) < accuracy


def test_with_one_seed_and_distinct_premises_it_is_the_paired_t_test():
    rng = np.random.default_rng(0)
    a, b = one_run(rng, 0.8), one_run(rng, 0.78)
    found = compare({"a": a, "b": b}, "a", np.arange(2000))["b"]
    expected = ttest_rel(b[0] * 1.0, a[0] * 1.0)
    assert found.p == pytest.approx(expected.pvalue)
    interval = found.mean - found.margin, found.mean + found.margin
    assert interval == pytest.approx(expected.confidence_interval())


def test_copies_of_a_premises_pairs_add_no_evidence():
    rng = np.random.default_rng(0)
    runs = {"a": one_run(rng, 0.8), "b": one_run(rng, 0.78)}
    copied = {name: np.tile(run, 3) for name, run in runs.items()}
    once = compare(runs, "a", np.arange(2000))["b"]
    assert compare(copied, "a", np.tile(np.arange(2000), 3))["b"] == pytest.approx(once)


def test_p_has_holms_correction():
    rng, premises = np.random.default_rng(1), np.arange(2000)
    runs = {
        name: one_run(rng, p) for name, p in {"a": 0.8, "b": 0.76, "c": 0.78, "d": 0.79}.items()
    }
    raw = {k: compare({"a": runs["a"], k: runs[k]}, "a", premises)[k].p for k in "bcd"}
    order = sorted(raw, key=raw.get)
    expected = np.maximum.accumulate([raw[k] * n for k, n in zip(order, (3, 2, 1), strict=True)])
    assert [compare(runs, "a", premises)[k].p for k in order] == pytest.approx(expected.clip(max=1))


@pytest.mark.parametrize(("gain", "low", "high"), [(0, 0, 0.07), (0.1, 0.9, 1)])
def test_lucky_seeds_seldom_pass_for_a_gain_and_a_real_one_is_found(gain, low, high):
    """Seeds here differ by 2 points, three times what the pairs alone would suggest."""
    rng = np.random.default_rng(0)

    def seeds(accuracy):
        return rng.random((3, 4000)) < rng.normal(accuracy, 0.02, (3, 1))

    trials = [
        compare({"a": seeds(0.7), "b": seeds(0.7 + gain)}, "a", np.arange(4000)) for _ in range(300)
    ]
    assert low <= np.mean([trial["b"].p < 0.05 for trial in trials]) <= high


@pytest.mark.parametrize("premises", [[0, 1], [0, 0]])
def test_with_no_variation_to_measure_nothing_is_claimed(premises):
    runs = {"a": np.zeros((1, 2), bool), "b": np.ones((1, 2), bool)}
    assert compare(runs, "a", np.array(premises))["b"].p == 1
