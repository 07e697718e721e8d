"""The scores of claims against documents, and the shipped model's on the grounding sets."""

import gzip
import json

import numpy as np
import pytest

from nli import Predictor
from nli.evaluation.grounding import Verdicts, grounding_scores, roc_auc
from tests.support.workspace import PROJECT

DEV = PROJECT.parent / "shared/corpora/grounding/dev.jsonl.gz"


def test_roc_auc_is_the_share_of_rightly_ordered_pairs():
    rng = np.random.default_rng(0)
    scores, is_true = rng.integers(0, 9, 80), rng.random(80) < 0.3
    order = np.sign(scores[is_true, None] - scores[~is_true])
    assert roc_auc(scores, is_true) == pytest.approx((order.mean() + 1) / 2)


def test_balanced_accuracy_weighs_both_labels_alike():
    is_true, unmarked = np.arange(10) < 8, np.full(10, np.nan)
    passed = np.arange(10) < 9
    scores = grounding_scores(Verdicts(passed * 1.0, passed, is_true, unmarked, unmarked), {})
    assert scores == {
        "rows": 10,
        "balanced_accuracy": 0.75,
        "roc_auc": 0.75,
        "false_claims_passed": 0.5,
        "true_claims_flagged": 0,
    }


@pytest.mark.skipif(not DEV.exists(), reason="needs the grounding sets")
def test_ready_tells_supported_claims_from_others():
    with gzip.open(DEV, "rt") as lines:
        rows = [json.loads(line) for line in lines][::11]
    scores = Predictor.load("ready").evaluate(rows, by="set")
    assert scores["mean_by"]["set"]["roc_auc"] > 0.74 and scores["evidence_recall"] > 0.75
