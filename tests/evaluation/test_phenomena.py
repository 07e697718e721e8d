"""Tagging pairs with linguistic phenomena, and accuracy by tag and by genre."""

import pandas as pd
import pytest

from nli.corpus.pairs import build_split, records_of
from nli.evaluation.breakdown import accuracy_by, breakdown
from nli.evaluation.phenomena import tag_pairs
from nli.text.syntax.store import triplet_table
from nli.text.syntax.workers import distinct_texts


@pytest.mark.parametrize(
    ("premise", "hypothesis", "tags"),
    [
        ("A dog runs.", "The cat sleeps.", ""),
        ("A big dog runs home.", "A big cat runs home.", "WORD_OVERLAP"),
        ("A dog runs.", "Cats don\u2019t sleep.", "NEGATION"),
        ("Is there any bread?", "Cats sleep.", "QUANTIFIER"),
        ("Dogs can run.", "Cats sleep.", "MODAL"),
        ("She thinks that dogs run.", "Cats sleep.", "BELIEF"),
        ("If it rains, dogs run.", "Cats sleep.", "CONDITIONAL"),
        ("The dog ran home.", "Cats are asleep.", "TENSE_DIFFERENCE"),
        ("The dog will run.", "Cats are asleep.", "MODAL TENSE_DIFFERENCE"),
        ("The dog chased a cat.", "The cat was chased by something.", "ACTIVE/PASSIVE"),
        ("The dog chased a cat.", "My car was stolen by someone.", ""),
        ("Dogs run.", "Cats sleep" + " and sleep" * 7, ""),
        ("Dogs run.", "Cats sleep" + " and sleep" * 7 + ".", "LONG_SENTENCE"),
    ],
)
def test_a_parsed_pair_gets_the_expected_tags(premise, hypothesis, tags, spacy_parser):
    fields = {"premise": premise, "hypothesis": hypothesis, "label": "neutral"}
    pairs = build_split(records_of([fields], "test"), "test").pairs
    texts = distinct_texts([pairs]).to_pydict()
    triplets = triplet_table(texts["text_id"], spacy_parser.parse(texts["text"]))
    assert tag_pairs(pairs, triplets) == [tags]


@pytest.mark.parametrize("table_type", [dict, pd.DataFrame])
def test_pairs_with_a_missing_genre_or_tags_are_left_out_of_that_grouping(table_type):
    rows = table_type(
        {
            "gold_label": list("aaaa"),
            "label": list("abab"),
            "genre": ["face to face", "face to face", None, "slate"],
            "tags": ["ANTO MODAL", "", None, None],
            "rule_tags": ["MODAL", "MODAL", "MODAL", ""],
        }
    )
    assert accuracy_by(rows, "genre", "gold_label") == {"face to face a": 0.5, "slate a": 0}
    # The values are: the way of grouping, the group, its size, its relative size, its accuracy.
    assert [list(group.values()) for group in breakdown(rows)] == [
        ["genre", "face to face", 2, 2 / 3, 0.5],
        ["genre", "slate", 1, 1 / 3, 0],
        ["official tag", "ANTO", 1, 0.5, 1],
        ["official tag", "MODAL", 1, 0.5, 1],
        ["rule-derived tag", "MODAL", 3, 0.75, 2 / 3],
    ]
