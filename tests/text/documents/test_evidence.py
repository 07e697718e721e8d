"""Choosing a statement's evidence."""

import pytest

from nli.corpus.limits import MAX_EVIDENCE_WORDS
from nli.text.documents.evidence import SourceIndex

ORCHARD = (
    "The orchard covers nine hectares. A physician lives in the lodge. Frost ruined the pears in "
    "April. The cider press dates from 1904. Pickers arrive by bus. The gate is painted green."
)


def premises(sources, statement, context=""):
    return [choice.premise for choice in SourceIndex(sources).find(statement, context)]


def test_a_paraphrase_with_no_word_in_common_is_found():
    assert premises([ORCHARD], "A doctor resides there.")[0] == "A physician lives in the lodge."


def test_a_long_statement_gathers_sentences_from_several_sources_in_their_order():
    sources = [ORCHARD, "Wasps nest in the barn. Honey is sold on Fridays."]
    statement = "Honey is sold on Fridays, and frost ruined the pears, and pickers come by bus."
    assert premises(sources, statement)[1] == (
        "Frost ruined the pears in April. Pickers arrive by bus. Honey is sold on Fridays."
    )


def test_a_short_statement_is_not_pieced_together_from_unrelated_sentences():
    other, own, *rest = SourceIndex([ORCHARD]).find("The press is painted green.")
    assert not any("press" in choice.premise and "gate" in choice.premise for choice in rest)
    assert (other.premise, other.missing) == ("The gate is painted green.", {"press"})
    assert (own.premise, own.missing) == ("The cider press dates from 1904.", set())
    assert other.coverage > own.coverage


@pytest.mark.parametrize(
    ("before", "is_meant"),
    [
        ("Nadia Rahman runs the farm.", True),
        ("The farm is run by Rahman. She is 40. The soil is poor.", True),
        ("Rahman runs the farm. Olga keeps the bees.", False),
        ("Rahman runs the farm. The bees belong to Olga Petrov.", False),
        ("Olga hired Dr. Rahman.", False),
    ],
)
def test_a_sources_pronoun_gets_the_claims_name_only_if_it_means_that(before, is_meant):
    read = premises([f"{before} In 2011, her cider won a prize."], "Rahman won a prize for cider.")
    assert any("In 2011, Rahman's cider won" in premise for premise in read) == is_meant


def test_the_claims_earlier_sentence_says_whom_a_pronoun_means():
    source = "Berg retired in 1990. Costa retired in 1995."
    for name in "Berg", "Costa":
        assert premises([source], "He retired.", f"{name} was a judge.")[0].startswith(name)


def test_a_sentence_comes_with_its_heading_and_a_row_with_no_other_row():
    source = "# Basic\n\nIt has one seat.\n\n# Team\n\nSupport is by phone.\n\n"
    source += "| Plan | Price |\n|---|---|\n| Solo | 5 |\n| Duo | 9 |\n"
    assert premises([source], "Support is by phone.")[0] == "Team. Support is by phone."
    assert not any("Solo" in each and "Duo" in each for each in premises([source], "Solo costs 9."))


def test_missing_names_and_numbers_allow_for_their_spelling():
    index = SourceIndex(["Mira sold forty looms for 1,200.50 euros in Ghent."])
    [same] = index.find("Main Point: Then Mira sold 40 looms for 1200.5 in Ghent.")
    [changed] = index.find("Mira sold 41 looms in Bruges.")
    assert (same.missing, changed.missing) == (set(), {"41", "bruges"})


def test_evidence_is_bounded_and_has_no_repeated_sentence():
    long = [f"The mill {' '.join(['turns'] * 50)} wheel {number}." for number in range(9)]
    statement = "The old mill turns a great wooden wheel every single day."
    assert max(len(each.split()) for each in premises(long, statement)) <= MAX_EVIDENCE_WORDS
    assert premises(["The mill turns. " * 9], statement) == ["The mill turns."]


def test_a_statement_or_a_source_of_only_function_words_still_gets_evidence():
    assert premises([ORCHARD], "It is.") and premises(["It is."], "The gate is green.")
