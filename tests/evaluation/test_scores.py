"""Accuracy, its confidence interval, F1 and the calibration error, on worked examples."""

import numpy as np
import pytest
from scipy.stats import binomtest

from nli.corpus.labels import LABELS
from nli.evaluation.scores import scores


def score_labels(gold, predicted, labels):
    """Score predictions that have probability 1. Each character of the arguments is one label."""
    one_hot = np.eye(len(labels))[[labels.index(label) for label in predicted]]
    return scores(gold, one_hot, labels)


def test_scores_of_a_worked_example():
    result = score_labels("aaabbc", "aabbaa", "abc")
    counts = [list(row.values()) for row in result["confusion"].values()]
    assert counts == [[2, 1, 0], [1, 1, 0], [1, 0, 0]]
    assert (result["accuracy"], result["pairs"]) == (0.5, 6)
    assert result["f1"] == pytest.approx({"a": 4 / 7, "b": 0.5, "c": 0})


@pytest.mark.parametrize("correct_count", [0, 81, 100])
def test_the_confidence_interval_is_the_wilson_score_interval(correct_count):
    result = score_labels("a" * 100, "a" * correct_count + "b" * (100 - correct_count), "ab")
    expected = binomtest(correct_count, 100).proportion_ci(0.95, "wilson")
    assert (result["accuracy_low"], result["accuracy_high"]) == pytest.approx(expected)


def test_a_label_that_never_occurs_has_no_f1():
    assert score_labels("aaa", "aaa", "ab")["f1"] == {"a": 1}


def test_the_calibration_error_weights_each_confidence_bin_by_its_size():
    probabilities = np.array([[0.9, 0.1]] * 4 + [[0.45, 0.55]] * 2)
    expected = 4 / 6 * (0.9 - 3 / 4) + 2 / 6 * (1 - 0.55)
    assert scores("aaabbb", probabilities, "ab")["calibration_error"] == pytest.approx(expected)


def test_confidence_in_non_entailment_is_the_sum_of_neutral_and_contradiction():
    result = scores(["non-entailment"], np.array([[0.2, 0.5, 0.3]]), LABELS)
    assert (result["accuracy"], result["calibration_error"]) == (1, pytest.approx(0.2))
