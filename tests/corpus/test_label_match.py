import numpy as np
import pytest

from nli.corpus.label_match import LabelMatch
from nli.corpus.labels import LABELS
from nli.evaluation.before import before_and_after, comparison, warning_if_worse

TWO_WAY = ["entailment", "non-entailment"]
VERDICTS = ["not_supported", "partially_supported", "supported"]


@pytest.mark.parametrize(
    ("old", "new", "rows", "complete"),
    [
        (["conflicts", "follows"], ["Follows", "Conflicts"], [[1], [0]], True),
        (LABELS, ["not_supported", "supported"], [[1, 2], [0]], True),
        (LABELS, TWO_WAY, [[0], [1, 2]], True),
        (VERDICTS, VERDICTS, [[0], [1], [2]], True),
        (TWO_WAY, LABELS, [[0], [1], [1]], False),
        (LABELS, ["clash", "fine"], [[], []], False),
    ],
)
def test_labels_find_their_rows_in_any_spelling(old, new, rows, complete):
    match = LabelMatch(old, new)
    assert (match.rows, match.is_complete) == (rows, complete)


def test_a_start_is_scored_on_the_users_own_words():
    match = LabelMatch(LABELS, ["not_supported", "supported"])
    gold = ["supported", "not_supported", "not_supported", "supported"]
    found = before_and_after(match, gold, np.eye(3)[[0, 1, 2, 2]], np.eye(2)[[0, 0, 0, 0]])
    assert found == {"accuracy_before": 0.75}


def test_a_two_way_start_is_compared_on_the_two_way_task():
    gold = ["entailment", "neutral", "contradiction", "neutral"]
    before, after = np.eye(2)[[0, 1, 1, 0]], np.eye(3)[[0, 2, 1, 1]]
    found = before_and_after(LabelMatch(TWO_WAY, LABELS), gold, before, after)
    assert found == {"two_way_accuracy": 1.0, "two_way_accuracy_before": 0.75}
    assert "it has 100.0%, from 75.0% before" in comparison(found)
    assert warning_if_worse([found | {"accuracy": 0.5, "pairs": 4}], "start") is None


def test_a_model_that_is_worse_on_all_of_dev_together_gets_a_warning():
    small = {"accuracy": 1.0, "accuracy_before": 0.5, "pairs": 2}
    large = {"accuracy": 0.5, "accuracy_before": 0.75, "pairs": 8}
    assert "worse on dev than its starting model: 60.00% against 70.00%" in warning_if_worse(
        [small, large], ""
    )
    assert warning_if_worse([large | {"accuracy": 0.75}], "") is None
