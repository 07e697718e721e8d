"""The normal form of text, which removes markup, typographic characters and unusual case.

A rewriting is a function that retypes a plain sentence in one such way, for example in capitals.
"ready" is the name of the pretrained model that ships with the package.
"""

from random import Random

import numpy as np
import pytest

from benchmarks.typed_text import REWRITINGS, effects, rewritten
from nli.corpus.cleaning import clean_text
from nli.corpus.pairs import read_split
from nli.evaluation.behaviour import BUILT_IN
from nli.predictor import Predictor
from nli.text.cleaning.normalize import normalize, normalize_with_offsets
from tests.support.workspace import SHARED

# After these rewritings the capitals of names cannot be recovered, so case is not compared.
CASE_DESTROYING_REWRITINGS = {
    "capitals",
    "Title Case",
    "headline case",
    "lower case",
    "one word in capitals",
}
SENTENCES = [
    *BUILT_IN.read_text().splitlines(),
    "She doesn't think that it's a \"well-known\" fact.",
    "I'm sure that the first flight can't leave before 9.",
]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("HE WON'T SING. I'M SURE THAT I KNOW.", "He won't sing. I'm sure that I know."),
        ("He Won'T Sing.", "He won't sing."),
        ("The Ship Sailed to the Island", "The ship sailed to the island"),
        ("SHE TOOK 5 mg OF IT.", "She took 5 mg of it."),
        ("NASA does NOT sell it, and Bob CAN'T.", "NASA does not sell it, and Bob can't."),
        ("He said THE GATE IS SHUT and left.", "He said the gate is shut and left."),
        ("It isn ' t, it isn''t and it isn&apos;t.", "It isn't, it isn't and it isn't."),
        ("It is un**safe**, ***very*** **so _very_ old**.", "It is unsafe, very so very old."),
        ("See [the *old* map](http://a.b/c_(d)) first.", "See the old map first."),
        ("- [x] Buy milk. - Sell eggs.", "Buy milk. Sell eggs."),
        ("1. Buy milk. 2. Sell eggs.", "Buy milk. Sell eggs."),
        ("<p>It rains.<br/>It pours.</p>", "It rains. It pours."),
        ("It is \u22125 outside\u2026", "It is -5 outside..."),
    ],
)
def test_typed_forms_become_plain(typed, plain):
    assert normalize(typed) == plain


@pytest.mark.parametrize(
    "text",
    [
        "NASA told the US and the WHO about IT staff in New York.",
        "Paris is in France.",
        "Back to Paris.",
        "so i went there and uh nothing happened",
        "2*3*4 is 24, and 2 * 3 is 6, but 2**3**2 is more.",
        "The variable my_own_name is set.",
        "It covers 10\u00b2 m\u00b2, or 2\u00bd fields.",
        "> 5 mg is unsafe.",
        "The answer is: 5. He knew it.",
        "The reading was: - 5 degrees.",
        "The price is ~~ten~~ <s>nine</s> five, and a < b > c.",
        "R&D costs rose; the caf\u00e9 closed [2].",
        "**",
    ],
)
def test_plain_text_and_meaningful_symbols_are_unchanged(text):
    assert normalize(text) == text


@pytest.mark.parametrize("name", REWRITINGS)
def test_normalizing_undoes_each_rewriting(name):
    random = Random(0)
    comparable = str.lower if name in CASE_DESTROYING_REWRITINGS else str
    typed = [clean_text(REWRITINGS[name](sentence, random)) for sentence in SENTENCES]
    assert typed != SENTENCES
    assert [comparable(normalize(text)) for text in typed] == list(map(comparable, SENTENCES))


def test_offsets_point_into_the_original_text_for_random_input():
    pieces = [*"*_`[]()<>&;#-'\\. \0\u2019\uff21\ufb01\u0130", "**", "Dog", "NOT", "run", "&amp;"]
    random = Random(0)
    for _ in range(3000):
        if text := clean_text("".join(random.choices(pieces, k=random.randint(1, 14)))):
            normal, spans = normalize_with_offsets(text)
            assert normal == normalize(text) != ""
            assert len(spans) == len(normal) and spans == sorted(spans)
            assert all(0 <= start < end <= len(text) for start, end in spans)


def test_the_shipped_model_predicts_the_same_for_a_rewritten_pair(loaded_parser):
    ready = Predictor.load("ready")
    pair = "The driver doesn't drink coffee.", "The driver drinks coffee."
    names = [name for name in REWRITINGS if name not in ("lower case", "one word in capitals")]
    plain, *typed = ready.predict([pair, *(rewritten([pair], name, 0)[0] for name in names)])
    assert plain.label == "contradiction"
    for name, prediction in zip(names, typed, strict=True):
        assert prediction.probabilities == pytest.approx(plain.probabilities, abs=1e-5), name


def test_an_explanation_shows_the_words_as_they_were_typed(loaded_parser):
    pair = "THE DRIVER DOESN\u2019T DRINK.", "- The [driver](http://a.b) **drinks**."
    [explanation] = Predictor.load("ready").explain([pair])
    assert (explanation.premise.text, explanation.hypothesis.text) == pair
    assert [
        [triplet.dependent for triplet in passage.triplets] for _, passage, _ in explanation.sides
    ] == [
        ["THE", "DRIVER", "DOES", "N\u2019T", "DRINK", "."],
        ["The", "driver", "drinks", "."],
    ]


@pytest.mark.skipif(not SHARED.is_dir(), reason="MultiNLI's dev set is not on this machine")
def test_no_rewriting_changes_many_predictions_of_the_shipped_model_on_multinli(loaded_parser):
    table = read_split(SHARED / "corpora/multinli/dev_matched.jsonl.gz").pairs
    sample = table.take(np.random.default_rng(0).permutation(len(table))[:2000])
    for name, changed_fraction, accuracy_gain in effects(
        Predictor.load("ready", language="en"), sample, seed=0
    ):
        assert changed_fraction <= 0.02 and accuracy_gain >= -0.005, name
