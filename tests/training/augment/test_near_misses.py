import numpy as np

from nli.training.augment.near_misses import Rewording, borrowed


def test_a_premise_borrows_the_hypothesis_that_shares_its_rarer_words():
    pairs = [
        ("A man tunes a banjo.", "A man is awake."),
        ("A man is on a stage.", "A banjo is here."),
        ("A man eats.", "A man is full."),
        ("Nothing shared.", "A man is alone."),
    ]
    found = borrowed(pairs, 3, 0)
    assert ("A man tunes a banjo.", "A banjo is here.") in found and found == borrowed(pairs, 3, 0)
    everything = borrowed(pairs, 99, 0)
    assert len(set(everything)) == len(everything) < 12 and not set(everything) & set(pairs)


def test_one_word_changes_for_another_of_its_form(spacy_parser):
    texts = ["An owl sat.", "We are near a cat."]

    def vectors(words):
        return np.ones((len(words), 2), np.float32), np.ones(len(words), bool)

    rewording = Rewording(list(zip(texts, spacy_parser.parse(texts), strict=True)), vectors)
    found = rewording.sentences(20, 0)
    expected = [("An owl sat.", "A cat sat."), ("We are near a cat.", "We are near an owl.")]
    assert set(found) == {*expected, *(pair[::-1] for pair in expected)}
    assert rewording.pairs([("It hoots.", texts[0])], 20, 0) == [("It hoots.", "A cat sat.")]
