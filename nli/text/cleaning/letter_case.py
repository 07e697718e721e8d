"""Capitals and Title Case, put into sentence case.

Names lose their capitals too. That costs little, since word vectors are looked up in lower case
and only the parser sees the difference.
"""

import re
from collections.abc import Iterator

from nli.text.cleaning.replacement import Replacement

# Headlines leave these in lower case.
MINOR_WORDS = """
    a an the and but or nor so yet as at by for from in into of off on onto out over per to up via
    with
""".split()
# In capitals these are stressed words. US, IT, WHO, OR and others may be abbreviations.
COMMON_WORDS = """
    about after all also always and any anybody anyone anything are because been before both but
    can cannot could did do does each either ever every everybody everyone everything false few for
    from had has have he her him his if in is its least less many may might more most much must my
    neither never no nobody none nor not nothing nowhere of off on only our out she should some
    somebody someone something than that the their them then there these they this those to too
    true unless until very was we were what when which will with without would yes you your
""".split()
COMMON = frozenset(word.upper() for word in COMMON_WORDS)
MINOR = frozenset(MINOR_WORDS)

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+\b(?<!\d .)(?<!\d ..)")  # but not a unit, as in 5 mg
CAPITALS = re.compile(r"\b[A-Z]{2}[A-Z']*\b(?:[ ,-]+[A-Z][A-Z']*\b)*|\bI'[A-Z]+\b")
CONTRACTION = re.compile(r".*(?:N'T|'(?:LL|RE|VE|M|D))")
SENTENCE_START = re.compile(r"(?:^|[.!?][\"')]* )[\"'(\[]*$")


def case_replacements(text: str) -> Iterator[Replacement]:
    """Lower the words of a text in capitals or Title Case, or else the words that it stresses."""
    if _has_no_sentence_case(text):
        spans = [(0, len(text))]
    else:
        spans = [match.span() for match in CAPITALS.finditer(text) if _is_stressed(match[0])]
    for start, end in spans:
        for word in WORD.finditer(text, start, end):
            yield Replacement(*word.span(), _in_sentence_case(word))


def _has_no_sentence_case(text: str) -> bool:
    """Whether it is in capitals or in Title Case."""
    if any(word[0] not in MINOR for word in LOWER_CASE_WORD.finditer(text)):
        return False
    words = WORD.findall(text)
    capitalised = sum(word[0].isupper() and not word.isupper() for word in words)
    in_capitals = sum(word.isupper() for word in words) > max(capitalised, 1)
    # "Back to Paris" is an ordinary sentence, so a headline needs three capitalised words.
    fewest = 3 if MINOR.intersection(words) else 2
    return text.isupper() or in_capitals or capitalised >= fewest


def _is_stressed(capitals: str) -> bool:
    """Whether a run of words in capitals is ordinary English, and not abbreviations."""
    return any(word in COMMON or CONTRACTION.fullmatch(word) for word in WORD.findall(capitals))


def _in_sentence_case(word: re.Match[str]) -> str:
    lower = word[0].lower()
    starts_sentence = SENTENCE_START.search(word.string, max(word.start() - 6, 0), word.start())
    return lower.capitalize() if starts_sentence or lower.split("'")[0] == "i" else lower
