"""Splitting text and Markdown into sentences, and what a model reads for each."""

import random
import textwrap
import time

import pytest

from nli.text.documents.sentences import split_sentences
from nli.text.documents.statements import split_statements
from nli.text.documents.wording import wording, wording_origins

PIECES = [
    *"the Mill closed Dr. U.S. 3.5 e.g. it. Yes! why? a, b; [2] [^1] (Source 1) **bold**".split(),
    *["`c`", "[a](http://b.c)", "café", "cafe\u0301", "\u200b", "\ufeff", "“q.”", "😀", "&amp;"],
    *["\n", "\n", "\n\n", "\r\n", "\r", "\t", "\xa0", "\u2028", "\n- ", "\n1. ", "\n# ", "\n> "],
    *["\n```\n", "\n---\n", "\n| ", "|", " | ", "\n|---|---|\n", "<br>", "...", "\x1b", "x" * 90],
    *["Sure, ", "According to the text, ", "Thanks.", ":\n", "\n>\n"],
]


def texts_of(text, max_words=60):
    return [text[start:end] for start, end, *_ in split_sentences(text, max_words)]


def wordings_of(text):
    return [wording(text, sentence) for sentence in split_sentences(text, 60)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met J. R. Smith at 9 a.m. on Jan. 5.", "They paid $3.50, i.e. very little."],
        ["She moved to the U.S.", "The U.S. Senate met in St. Paul.", "Acme Inc. said no."],
        ['He said "Go home."', "Nobody left.[2]", "See Fig. 3 and example.org [4, 5].", "Why?"],
        ["It rose 5%.", "2019 was worse.", "**It fell.**", "iPhones sold well."],
        ["it might be.", "they won an emmy ."],
        ["Yahoo! bought it... and then sold it.", "Roe v. Wade was cited by Kim et al. in 2020."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences):
    assert texts_of(" ".join(sentences)) == sentences


@pytest.mark.parametrize("width", [40, 60, 72, 80, 100, 120])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapping_lines_changes_no_sentence(width, newline):
    sentences = [
        "The Harbour Trust bought Alder Wharf from Northern Coal Holdings in March 1987.",
        "Its chair, Maria Lindqvist, told Radio West that 1,200 Tonnes Of Silt had gone.",
        "Work on Pier Two began under Mayor Thomas Adeyemi Brown and Governor Ruth Ames.",
    ] * 3
    wrapped = newline.join(textwrap.wrap(" ".join(sentences), width))
    assert wordings_of(wrapped) == sentences


def test_other_line_breaks_end_a_sentence():
    lines = ["Annual report", "Name: Ada Byrne", "Role: Chair", "1. Open the lid", "2. Fill it"]
    assert texts_of("\n".join(lines)) == lines


def test_a_model_reads_no_markup_and_no_citation():
    text = (
        "Results\n=======\n\n- **Sales** rose [1][2] (Source 3).\n\n> It was a\n> good year.\n\n"
        "According to the document, [costs](http://a.b/c) fell.\n\n"
        "| Town | Staff | Vans |\n|---|--:|---|\n| Oslo | 12 | 3 |\n| Bergen | | 4 |\n\n"
        "Town\tStaff\tVans\nTromso\t5\t1\n"
    )
    assert [words for words in wordings_of(text) if "town" not in words.lower()] == [
        "Results",
        "Sales rose.",
        "It was a good year.",
        "costs fell.",
        "Oslo: Staff is 12, Vans is 3",
        "Bergen, Vans is 4",
        "Tromso: Staff is 5, Vans is 1",
    ]


def test_a_long_sentence_is_cut_between_clauses():
    clause = "the tenant shall keep the garden and the hedge in good order at all times"
    parts = texts_of("; ".join([clause] * 14) + ".")
    assert len(parts) == 4 and all(part.startswith(clause) for part in parts)


def test_nothing_is_dropped_and_every_offset_points_at_its_text():
    for seed in range(500):
        rng = random.Random(seed)
        pieces = rng.choices(PIECES, k=rng.randint(1, 40))
        text = "".join(piece + rng.choice(["", " ", " "]) for piece in pieces)
        done = 0
        for sentence in split_sentences(text, 9):
            assert done <= sentence.start < sentence.end, seed
            assert not text[done : sentence.start].replace("\ufeff", "").strip(), seed
            assert len(text[sentence.start : sentence.end].split()) <= 9, seed
            done = sentence.end
            words, origins = wording(text, sentence), wording_origins(text, sentence)
            assert words == " ".join(words.split()) and len(words) == len(origins), seed
            assert all(sentence.start <= start < end <= done for start, end in origins), seed
            if (start := words.find("closed")) >= 0 and sentence.kind != "row":
                assert "closed" in text[origins[start][0] : origins[start + 5][1]], seed
        assert not text[done:].replace("\ufeff", "").strip(), seed
        assert len(list(split_statements(text))) == len(texts_of(text, 100)), seed


@pytest.mark.parametrize(
    "unit", [".", ". ", " ", "a", "a. ", "[1]", "|", "-|", "> ", "*a ", "\n", "```a\n", "é", "ok, "]
)
def test_repetitive_text_takes_no_quadratic_time(unit):
    text, start = f"a {unit * (40_000 // len(unit))} b", time.process_time()
    assert list(split_statements(text))
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("claim", "reasons"),
    [
        ("Sure! Here's a short summary of the text:\nIt rained.", ["courtesy", "courtesy", None]),
        ("I hope this helps, and let me know if you have any questions!", ["courtesy"]),
        ("Sure, the mill closed. Thanks to the flood, it closed.", [None, None]),
        ("Let me know, as the mill closed. Feel free to take 40 pills.", [None, None]),
        ("Feel free to double the dose. Here is the mill that burned.", [None, None]),
        ("# Title\nKey Findings\n\nRisks:\n**Costs**\nIt fell", [*["heading"] * 4, None]),
        ("The firm closed three factories last year:\n- Leeds", [None, None]),
        ('Did it close? She asked "why?"', ["question", None]),
        ("It ran.\n\n---\n```\nx = 1\n```", [None, "markup", "code"]),
        ("```\nThe fence is never closed.", ["markup", None]),
        ("Sources:\n- Smith 2020\n[2] Jones\n\nIt ran.", ["heading", "citation", "citation", None]),
        ("[1] The mill closed in 1970.", [None]),
    ],
)
def test_only_sentences_that_claim_nothing_are_skipped(claim, reasons):
    assert [statement.skipped for statement in split_statements(claim)] == reasons


def test_a_fragment_gets_its_introduction_and_a_pronoun_its_context():
    claim = "Ada built a loom. She sold it. Her profit was small.\n\nIts parts are:\n- oak\n- iron"
    _, second, third, _, oak, iron = split_statements(claim)
    assert second.context == third.context == "Ada built a loom."
    assert [item.introduction + item.wording for item in (oak, iron)] == [
        "Its parts are: oak",
        "Its parts are: iron",
    ]
