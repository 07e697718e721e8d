from collections import Counter

import pytest

from nli.evaluation.scores import scores


def test_scores_of_a_worked_example():
    result = scores(Counter(zip("aaabbc", "aabbaa", strict=True)), "abc")
    counts = [list(row.values()) for row in result["confusion"].values()]
    assert counts == [[2, 1, 0], [1, 1, 0], [1, 0, 0]]
    assert (result["accuracy"], result["pairs"]) == (0.5, 6)
    assert result["f1"] == pytest.approx({"a": 4 / 7, "b": 0.5, "c": 0})


def test_the_interval_is_wilsons():
    result = scores({("a", "a"): 81, ("a", "b"): 19}, "ab")
    p, n, z = 0.81, 100, 1.959964
    half = z * (p * (1 - p) / n + z**2 / (4 * n**2)) ** 0.5
    expected = [(p + z**2 / (2 * n) + sign * half) / (1 + z**2 / n) for sign in (-1, 1)]
    assert [result["accuracy_low"], result["accuracy_high"]] == pytest.approx(expected)


def test_a_label_that_never_occurs_has_no_f1():
    assert scores({("a", "a"): 3}, "ab")["f1"] == {"a": 1}
