"""The shipped model's answers change only on purpose."""

import pytest

from nli.predictor import Predictor

# The probabilities of entailment, neutral and contradiction that release 0.3.0 gives.
PINNED = {
    ("A dog runs in the park.", "An animal is outside."): [0.97761, 0.02181, 0.00059],
    ("The young nurse thanked the doctor.", "The nurse was thanked by the doctor."): [
        0.00354,
        0.78109,
        0.21537,
    ],
    (
        "The museum in Lyon opened in 1998 and has 40 rooms.",
        "The museum is popular with tourists.",
    ): [0.00775, 0.96706, 0.02519],
    ("she didn't say anything about NASA", "She talked about the agency."): [
        0.036,
        0.15756,
        0.80644,
    ],
    ("Two men are fixing a fence. It is raining.", "The men are working outdoors."): [
        0.91473,
        0.08438,
        0.00089,
    ],
}


def test_ready_gives_the_pinned_probabilities(loaded_parser):
    predictions = Predictor.load("ready").predict(list(PINNED))
    for found, pinned in zip(predictions, PINNED.values(), strict=True):
        assert list(found.probabilities.values()) == pytest.approx(pinned, abs=5e-5)
