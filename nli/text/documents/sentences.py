"""Splitting English text or Markdown into sentences, with their offsets in the text as given."""

import re
from collections.abc import Iterator

from nli.text.documents.blocks import Block, split_blocks

# [2], [1, 4-6], [^3] and the like, which may follow a sentence's full stop.
NUMBERED_CITATION = r"\[\^?\d{1,3}(?:[,;\u2013-] ?\d{1,3}){0,20}\](?:\([^()\s]{1,300}\))?"
SENTENCE_END = re.compile(
    r"(?<![.!?\u2026])(?P<mark>[.!?\u2026]++)[\"'\u201d\u2019)\]*_]*+"
    rf"(?: ?{NUMBERED_CITATION})*+(?P<space>\s++)(?=\W{{0,4}}(?P<next>\w{{0,20}}))"
)
LAST_WORD = re.compile(r"(?<![\w.'\u2019/-])[\w.]*$")
LETTER = re.compile(r"[^\W\d_]")
# Abbreviations that never end a sentence, that do not before a number, and that sometimes do.
NEVER_LAST = frozenset(
    """mr mrs ms mx dr prof rev hon fr gen col maj capt lt sgt sen sens rep reps gov pres mt messrs
    vs v cf viz e.g i.e approx incl excl esp""".split()
)
BEFORE_NUMBER = frozenset(
    """no nos fig figs eq vol p pp ch sec art para ref ca c est tel jan feb mar apr jun jul aug sep
    sept oct nov dec""".split()
)
SOMETIMES_LAST = frozenset(
    "inc ltd co corp bros dept univ jr sr st ave rd blvd ft etc al calif fla".split()
)
INITIALS = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")  # J, U.S, p.m, Ph.D
COMMON_FIRST_WORDS = frozenset(
    """The A An It Its He His She Her They Their We Our I You This That These Those There In On At
    As If But And However When While After Before For Some Many Most All Both Each""".split()
)
WORD = re.compile(r"\S{1,40}")  # A longer run without a space counts as several words.
CLAUSE_OPENERS = frozenset("and but or which who while whereas although because that".split())


def split_sentences(text: str, max_words: int) -> Iterator[Block]:
    """Yield the sentences of `text` in order. Together they hold all of it but white space.

    Args:
        text: Plain text or Markdown. A heading, a table's row or a piece of code is one sentence.
        max_words: A longer sentence is cut into parts, between its clauses if it has any.
    """
    for block in split_blocks(text):
        is_prose = block.kind in ("prose", "item")
        for start, end in _sentence_spans(text, block) if is_prose else [block[:2]]:
            for part in _parts(text, start, end, max_words):
                yield Block(*part, block.kind, block.columns)


def _sentence_spans(text: str, block: Block) -> Iterator[tuple[int, int]]:
    start = block.start
    letter = LETTER.search(text, start, block.end)
    for mark in SENTENCE_END.finditer(text, block.start, block.end):
        # A mark before the first letter belongs to a list's number.
        if letter and letter.start() < mark.start() and _ends_sentence(text, mark, letter[0]):
            yield start, mark.start("space")
            start = mark.end()
            letter = LETTER.search(text, start, block.end)
    yield start, block.end


def _ends_sentence(text: str, mark: re.Match[str], first_letter: str) -> bool:
    """Whether `mark` ends the sentence that began with `first_letter`."""
    following = mark["next"]
    last_word = LAST_WORD.search(text[max(mark.start() - 12, 0) : mark.start()])
    word = last_word[0] if last_word else "-"
    if mark["mark"] == ".":
        if word.lower() in NEVER_LAST or (word.lower() in BEFORE_NUMBER and following.isdigit()):
            return False
        if word.lower() in SOMETIMES_LAST or INITIALS.fullmatch(word):
            return following in COMMON_FIRST_WORDS and not text.startswith(".", mark.end("next"))
    if following.islower():
        # Chat is often all in lower case, and tokenized text has a space before its marks.
        return first_letter.islower() or text[mark.start() - 1] == " "
    return True


def _parts(text: str, start: int, end: int, max_words: int) -> Iterator[tuple[int, int]]:
    """Cut a sentence into parts of at most `max_words`, and of at least a third of that."""
    if end - start <= 2 * max_words:
        yield start, end
        return
    words, first, fewest = list(WORD.finditer(text, start, end)), 0, max_words // 3
    while len(words) - first > max_words:
        places = range(first + fewest, min(first + max_words, len(words) - fewest) + 1)
        cut = max(places, key=lambda k: (_break_strength(words[k - 1][0], words[k][0]), k))
        yield words[first].start(), words[cut - 1].end()
        first = cut
    yield words[first].start(), end


def _break_strength(before: str, after: str) -> int:
    """How well a sentence can be cut between two words."""
    return 4 * before.endswith((";", ":")) + 2 * before.endswith(",") + (after in CLAUSE_OPENERS)
