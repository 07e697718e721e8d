"""Generating edits: labelled NLI pairs that rules make from parsed sentences."""

import os
import pickle
import random
import subprocess
import sys
from collections import Counter

import pytest

from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL, NON_ENTAILMENT
from nli.text.edits.english import tidy_text
from nli.text.edits.make import KINDS, make_edits
from nli.text.syntax.tree import ROOT, Parse

OLD_MAN = "An old man paints a red fence with a small brush."
GIRL, COOK = "The girl opened a box.", "The cook washed a pan."
TEXTS = [OLD_MAN, GIRL, COOK, "Two dogs running on a beach."]
# The "names" and "words" rules need sentences with a list whose items can be reordered.
TEXTS_WITH_LISTS = ["Anna sent Peter to Rome and Paris.", "Cats and dogs do not chase mice."]
# Pairs that must be among the edits of those texts, as (kind, premise, hypothesis, label).
EXPECTED = [
    (
        "names",
        "Anna sent Peter to Paris and Rome.",
        "Anna sent Peter to Rome and Paris.",
        ENTAILMENT,
    ),
    (
        "names",
        "Peter sent Anna to Rome and Paris.",
        "Anna sent Peter to Rome and Paris.",
        NON_ENTAILMENT,
    ),
    (
        "cut",
        "A man paints a red fence with a small brush.",
        "A man paints a fence with a small brush.",
        ENTAILMENT,
    ),
    (
        "cut",
        "An old man paints a red fence with a brush.",
        "A man paints a fence with a small brush.",
        NEUTRAL,
    ),
    (
        "swap",
        "A red fence paints an old man with a small brush.",
        "With a brush, a red fence paints an old man.",
        ENTAILMENT,
    ),
    (
        "swap",
        "An old man paints a red fence with a small brush.",
        "With a brush, a red fence paints an old man.",
        NON_ENTAILMENT,
    ),
    (
        "adjective",
        "A small man paints a red fence with an old brush.",
        "A small man paints a red fence with a brush.",
        ENTAILMENT,
    ),
    (
        "adjective",
        "An old man paints a red fence with a small brush.",
        "A small man paints a red fence with a brush.",
        NON_ENTAILMENT,
    ),
    ("passive", "The cook films the cyclists.", "The cyclists are filmed by the cook.", ENTAILMENT),
    (
        "passive",
        "The cyclists film the cook.",
        "The cyclists are filmed by the cook.",
        NON_ENTAILMENT,
    ),
    (
        "reorder",
        "The librarian shoved the man and the dogs.",
        "The librarian shoved the dogs and the man.",
        ENTAILMENT,
    ),
    (
        "reorder",
        "The dogs shoved the man and the librarian.",
        "The librarian shoved the dogs and the man.",
        NON_ENTAILMENT,
    ),
    (
        "lift",
        "The poet who robs two dogs runs on a beach.",
        "The poet runs on a beach.",
        ENTAILMENT,
    ),
    (
        "lift",
        "Two dogs that rob the poet run on a beach.",
        "The poet runs on a beach.",
        NON_ENTAILMENT,
    ),
    (
        "passage",
        "Two dogs ran on a beach. The fishermen opened a box.",
        "The fishermen opened a box.",
        ENTAILMENT,
    ),
    (
        "passage",
        "The fishermen ran on a beach. Two dogs opened a box.",
        "The fishermen opened a box.",
        NON_ENTAILMENT,
    ),
    (
        "negation",
        "The tenant was never washing a pan.",
        "The tenant wasn't washing a pan.",
        ENTAILMENT,
    ),
    (
        "negation",
        "The tenant was washing a pan.",
        "The tenant wasn't washing a pan.",
        CONTRADICTION,
    ),
    ("embedding", "Undoubtedly, the dogs run on a beach.", "The dogs run on a beach.", ENTAILMENT),
    ("embedding", "Possibly, the dogs run on a beach.", "The dogs run on a beach.", NEUTRAL),
    (
        "conjunction",
        "Two dogs ran on a beach, since the cook washed a pan.",
        "The cook washed a pan.",
        ENTAILMENT,
    ),
    (
        "conjunction",
        "Two dogs ran on a beach, unless the cook washed a pan.",
        "The cook washed a pan.",
        NEUTRAL,
    ),
    ("number", "6 cooks test 2 old men.", "Cooks test 2 old men.", ENTAILMENT),
    ("number", "Two cooks test 6 old men.", "Cooks test 2 old men.", CONTRADICTION),
    ("date", "The girl opened a box in 1902.", "After 1889, the girl opened a box.", ENTAILMENT),
    (
        "date",
        "The girl opened a box in 1852.",
        "After 1889, the girl opened a box.",
        NON_ENTAILMENT,
    ),
    (
        "quantifier",
        "A tailor washes a pan by the river on weekends.",
        "A tailor washes a pan on weekends.",
        ENTAILMENT,
    ),
    ("quantifier", "A tailor washes a pan.", "A tailor washes a pan on weekends.", NEUTRAL),
]


@pytest.fixture(scope="module")
def parses(spacy_parser):
    return spacy_parser.parse(TEXTS)


@pytest.fixture(scope="module")
def edits(parses, spacy_parser):
    reordered = make_edits(spacy_parser.parse(TEXTS_WITH_LISTS) * 50, per_kind=1000, seed=0)
    others = make_edits(parses * 200, per_kind=1000, seed=0)
    return others + [edit for edit in reordered if edit.kind in ("names", "words")]


def edits_of(parser, text, kind):
    """Return the edits of one `kind` that 40 attempts make from a single `text`."""
    return [edit for edit in make_edits(parser.parse([text]) * 40, 40, 0) if edit.kind == kind]


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected[0])
def test_each_kind_makes_the_pairs_expected(edits, expected):
    assert expected in edits


def test_each_hypothesis_is_entailed_as_often_as_not(edits):
    assert {edit.kind for edit in edits} == set(KINDS)
    entailed = Counter((edit.kind, edit.hypothesis) for edit in edits if edit.label == ENTAILMENT)
    others = Counter((edit.kind, edit.hypothesis) for edit in edits if edit.label != ENTAILMENT)
    assert entailed == others


def test_pairs_are_distinct_and_no_more_than_asked(parses, edits):
    assert len({(edit.kind, edit.premise, edit.hypothesis) for edit in edits}) == len(edits)
    assert set(Counter(edit.kind for edit in make_edits(parses * 50, 3, 0)).values()) == {3}


@pytest.mark.parametrize(
    "start", ["No old man paints", "An old man doesn't paint", "Few men paint"]
)
def test_no_modifier_is_deleted_after_a_negation_or_few(spacy_parser, start):
    assert edits_of(spacy_parser, OLD_MAN, "cut")
    assert not edits_of(spacy_parser, f"{start} a red fence with a small brush.", "cut")


@pytest.mark.parametrize("nouns", ["A man and a dog walk", "A man walks with a dog"])
def test_nouns_joined_by_and_or_with_are_not_swapped(spacy_parser, nouns):
    assert edits_of(spacy_parser, "A tall man follows a dog.", "swap")
    assert not edits_of(spacy_parser, nouns.replace("man", "tall man") + ".", "swap")


def test_a_rule_gives_up_if_no_noun_is_distinct_from_a_generic_subject(spacy_parser):
    assert not edits_of(spacy_parser, "A person opens a box.", "conjunction")


def test_tidy_text_fixes_spacing_articles_and_capitals():
    text = "a old man does n't own an t - shirt , . a user 's dog waits a hour"
    assert tidy_text(text) == "An old man doesn't own a t-shirt. A user's dog waits an hour."


def test_a_seed_gives_the_same_pairs_in_another_process(parses):
    script = (
        "import pickle, sys; from nli.text.edits.make import make_edits;"
        "print(make_edits(pickle.load(sys.stdin.buffer) * 20, 20, 5))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps(parses),
        env=os.environ | {"PYTHONHASHSEED": "1"},
    )
    assert printed.decode().strip() == str(make_edits(parses * 20, 20, 5))
    assert make_edits(parses * 20, 20, 5) != make_edits(parses * 20, 20, 6)


def random_parse(rng):
    """Return a nonsensical parse of up to nine random words, which may have several roots."""
    tagged = """a/DET the/DET man/NOUN dogs/NOUN box/NOUN person/NOUN old/ADJ red/ADJ sees/VERB
        riding/VERB of/ADP in/ADP his/PRON two/NUM ,/PUNCT -/PUNCT ./PUNCT {}/X""".split()
    relations = """nsubj nsubj obj obj obl nmod amod amod det case acl acl:relcl advcl advmod conj
        compound compound:prt nmod:poss mark punct""".split()
    size = rng.randint(0, 9)
    order, head = rng.sample(range(size), size), [ROOT] * size
    for index in range(1, size):
        head[order[index]] = rng.choice(order[:index]) if rng.random() < 0.9 else ROOT
    words = [rng.choice(tagged).split("/") for _ in head]
    word, pos = ([entry[column] for entry in words] for column in (0, 1))
    features = rng.choices(["", "Number=Plur"], k=size)
    return Parse([0] * size, word, head, rng.choices(relations, k=size), pos, features)


def test_any_parse_gives_well_formed_pairs_or_none():
    rng = random.Random(0)
    random_parses = [random_parse(rng) for _ in range(6000)]
    edits = make_edits(random_parses, 400, 0)
    assert edits
    for edit in edits:
        assert edit.label in (ENTAILMENT, NEUTRAL, CONTRADICTION, NON_ENTAILMENT)
        assert edit.premise != edit.hypothesis
        assert edit.premise.endswith(".") and edit.hypothesis.endswith(".")
    assert make_edits([], 5, 0) == []


def test_reordering_keeps_every_word_and_entails_only_if_the_object_stays(spacy_parser):
    edits = edits_of(spacy_parser, "Cats and dogs do not chase mice.", "words")
    assert {edit.label for edit in edits} == {ENTAILMENT, NON_ENTAILMENT}
    for edit in edits:
        premise, hypothesis = (
            text.lower().strip(".").split() for text in (edit.premise, edit.hypothesis)
        )
        assert sorted(premise) == sorted(hypothesis)
        assert (premise[-1] == hypothesis[-1]) == (edit.label == ENTAILMENT)
