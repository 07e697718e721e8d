"""The shipped model's answers change only on purpose."""

import pytest

from nli.predictor import Predictor
from nli.store.description import Description
from nli.store.locate import SHIPPED
from nli.text.syntax.builtin_parser import BUILTIN_PARSER
from nli.text.vectors.compressed import BUILTIN_VECTORS

# The probabilities of entailment, neutral and contradiction.
PINNED = {
    ("A dog runs in the park.", "An animal is outside."): [0.977, 0.022, 0.001],
    ("The young nurse thanked the doctor.", "The nurse was thanked by the doctor."): [
        0.001,
        0.854,
        0.144,
    ],
    (
        "The museum in Lyon opened in 1998 and has 40 rooms.",
        "The museum is popular with tourists.",
    ): [0.007, 0.971, 0.022],
    ("she didn't say anything about NASA", "She talked about the agency."): [0.013, 0.108, 0.879],
    ("Two men are fixing a fence. It is raining.", "The men are working outdoors."): [
        0.912,
        0.087,
        0.001,
    ],
}


def test_ready_gives_the_pinned_probabilities():
    """The tolerance allows for processors that round a value of the int8 graph the other way."""
    predictions = Predictor.load("ready").predict(list(PINNED))
    for found, pinned in zip(predictions, PINNED.values(), strict=True):
        assert list(found.probabilities.values()) == pytest.approx(pinned, abs=0.02)


def test_everything_that_ready_needs_is_in_the_package_and_under_20_megabytes():
    description = Description.read(SHIPPED)
    assert description.parser["name"] == description.vectors["name"] == "builtin"
    files = [
        file for folder in (SHIPPED, BUILTIN_PARSER, BUILTIN_VECTORS) for file in folder.iterdir()
    ]
    assert description.graph == "int8" and sum(file.stat().st_size for file in files) < 20e6
