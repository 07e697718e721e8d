"""The conversion of spaCy's trees to Universal Dependencies."""

import numpy as np
import pytest

from benchmarks.attachment import measure
from nli.text.syntax.tree import ROOT, Parse
from nli.text.syntax.universal import to_universal
from tests.support.data import random_heads
from tests.support.workspace import SHARED

FIGURE_1 = (
    "An older man sits with his orange juice at a small table in a coffee shop "
    "while employees in bright colored shirts smile in the background."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIGURE_1, "obl(sits,shop) amod(table,small) case(shop,in) nmod(employees,shirts)"),
        ("The dog is happy.", "root(ROOT,happy) cop(happy,is) nsubj(happy,dog) punct(happy,.)"),
        ("The dog is not in the park.", "root(ROOT,park) cop(park,is) advmod(park,not)"),
        ("There is a cat.", "root(ROOT,is) expl(is,There) nsubj(is,cat)"),
        (
            "I like cats, dogs and birds.",
            "conj(cats,dogs) conj(cats,birds) cc(birds,and) punct(dogs,,)",
        ),
        (
            "The man was chased by a dog.",
            "nsubj:pass(chased,man) aux:pass(chased,was) obl:agent(chased,dog) case(dog,by)",
        ),
        ("He ran out of the house.", "obl(ran,house) case(house,out) case(house,of)"),
        ("She left because of the rain.", "obl(left,rain) case(rain,because) fixed(because,of)"),
        (
            "He slept after eating lunch.",
            "advcl(slept,eating) mark(eating,after) obj(eating,lunch)",
        ),
        ("She wants to sing.", "xcomp(wants,sing) mark(sing,to)"),
        (
            "They play in parks and on streets.",
            "obl(play,parks) conj(parks,streets) cc(streets,and)",
        ),
    ],
)
def test_real_parses_take_the_shape_of_ud(spacy_parser, text, expected):
    [parse] = spacy_parser.parse([text])
    names = [*parse.word, "ROOT"]
    triplets = zip(parse.relation, parse.head, parse.word, strict=True)
    assert set(expected.split()) <= {f"{r}({names[head]},{word})" for r, head, word in triplets}


def roots(heads):
    """Each word's root. A cycle fails."""
    for word in range(len(heads)):
        for _ in heads:
            word = word if heads[word] == ROOT else heads[word]
        assert heads[word] == ROOT
        yield word


def test_any_forest_stays_a_forest_of_the_same_sentences():
    rng = np.random.default_rng(0)
    relations = "prep pobj pcomp conj cc punct attr acomp expl agent dative advmod nsubj".split()
    for _ in range(2000):
        n = rng.integers(1, 12)
        heads = random_heads(rng, n).tolist()
        parse = Parse(
            sentence=list(roots(heads)),
            word=rng.choice(["is", "of", "dog"], n).tolist(),
            head=heads,
            relation=["ROOT" if head == ROOT else str(rng.choice(relations)) for head in heads],
            pos=rng.choice(["AUX", "ADP", "NOUN", "VERB"], n).tolist(),
            features=[""] * n,
        )
        converted = to_universal(parse)
        assert [parse.sentence[root] for root in roots(converted.head)] == parse.sentence
        assert converted.head.count(ROOT) == converted.relation.count("root") == heads.count(ROOT)
        assert not set(converted.relation) & {"prep", "pobj", "pcomp", "attr", "phrase"}


@pytest.mark.skipif(not SHARED.exists(), reason="needs the UD English-EWT treebank")
def test_conversion_and_the_builtin_parser_come_close_to_the_treebank():
    scores = measure(SHARED / "corpora/en_ewt-ud-dev.conllu.gz")
    assert scores["renamed"][0] < 60 and scores["converted"][0] > 80
    assert scores["builtin"] == pytest.approx(scores["converted"], abs=1.5)
