"""Generating near misses: unlabelled pairs whose two texts share many words."""

import numpy as np

from nli.training.augment.near_misses import WordSubstituter, borrow_hypotheses


def test_a_premise_borrows_the_hypothesis_that_shares_its_rarer_words():
    pairs = [
        ("A man tunes a banjo.", "A man is awake."),
        ("A man is on a stage.", "A banjo is here."),
        ("A man eats.", "A man is full."),
        ("Nothing shared.", "A man is alone."),
    ]
    generated = borrow_hypotheses(pairs, 3, 0)
    assert ("A man tunes a banjo.", "A banjo is here.") in generated
    assert generated == borrow_hypotheses(pairs, 3, 0)
    everything = borrow_hypotheses(pairs, 99, 0)
    assert len(set(everything)) == len(everything) < 12
    assert not set(everything) & set(pairs)


def test_a_word_is_replaced_by_one_of_the_same_grammatical_form(spacy_parser):
    texts = ["An owl sat.", "We are near a cat."]

    def vectors(words):
        """Give every word the same vector, so that any word of the same form is a neighbour."""
        return np.ones((len(words), 2), np.float32), np.ones(len(words), bool)

    substituter = WordSubstituter(list(zip(texts, spacy_parser.parse(texts), strict=True)), vectors)
    generated = substituter.reword_sentences(20, 0)
    expected = [("An owl sat.", "A cat sat."), ("We are near a cat.", "We are near an owl.")]
    assert set(generated) == {*expected, *(pair[::-1] for pair in expected)}
    assert substituter.vary_hypotheses([("It hoots.", texts[0])], 20, 0) == [
        ("It hoots.", "A cat sat.")
    ]
