"""Convert text in ALL CAPS or Title Case to sentence case.

Names in such a text lose their capitals too. That does little harm, because word vectors are
looked up in lower case and only the parser sees the difference.
"""

import re
from collections.abc import Iterator

from nli.text.cleaning.replacement import Replacement

# The short words that stay in lower case in a headline, as in "The Ship Sailed to the Island".
MINOR_WORDS = frozenset(
    """a an the and but or nor so yet as at by for from in into of off on onto out over per to up
    via with""".split()
)
# When one of these words is written in capitals, it is for emphasis. Words that could also be
# abbreviations, such as US, IT, WHO and OR, are left out on purpose.
EMPHASIZED_WORDS = frozenset(
    """about after all also always and any anybody anyone anything are because been before both but
    can cannot could did do does each either ever every everybody everyone everything false few for
    from had has have he her him his if in is its least less many may might more most much must my
    neither never no nobody none nor not nothing nowhere of off on only our out she should some
    somebody someone something than that the their them then there these they this those to too
    true unless until very was we were what when which will with without would yes you your
    """.upper().split()
)

# A run of letters, which may have apostrophes inside it.
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
# A word in lower case, unless it is a short unit after a number, like the "mg" in "5 mg".
LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+\b(?<!\d .)(?<!\d ..)")
# One or more consecutive words in capitals, such as "NOT", "THE GATE IS SHUT" or "I'M".
RUN_OF_CAPITALS = re.compile(r"\b[A-Z]{2}[A-Z']*\b(?:[ ,-]+[A-Z][A-Z']*\b)*|\bI'[A-Z]+\b")
CONTRACTION_IN_CAPITALS = re.compile(r".*(?:N'T|'(?:LL|RE|VE|M|D))")
# What comes just before a sentence's first word: the start of the text or the end of a sentence,
# and then perhaps opening quotation marks or brackets.
BEFORE_FIRST_WORD = re.compile(r"(?:^|[.!?][\"')]* )[\"'(\[]*$")
LOOKBEHIND_CHARACTERS = 6  # how far before a word to search for that pattern


def case_replacements(text: str) -> Iterator[Replacement]:
    """Yield the replacements that put `text` into sentence case.

    If the whole text is in capitals or Title Case, every word is converted. Otherwise only words
    that are in capitals for emphasis are: "NASA does NOT sell it" becomes "NASA does not sell it".
    """
    if _is_capitals_or_title_case(text):
        spans = [(0, len(text))]
    else:
        spans = [run.span() for run in RUN_OF_CAPITALS.finditer(text) if _is_emphasis(run[0])]
    for start, end in spans:
        for word in WORD.finditer(text, start, end):
            yield Replacement(*word.span(), _in_sentence_case(word))


def _is_capitals_or_title_case(text: str) -> bool:
    if any(word[0] not in MINOR_WORDS for word in LOWER_CASE_WORD.finditer(text)):
        return False
    words = WORD.findall(text)
    title_case_count = sum(word[0].isupper() and not word.isupper() for word in words)
    capitals_count = sum(word.isupper() for word in words)
    is_mostly_capitals = capitals_count > max(title_case_count, 1)
    # "Back to Paris" is an ordinary sentence, so a text that has a minor word only counts as
    # Title Case if three of its words start with a capital.
    required_count = 3 if MINOR_WORDS.intersection(words) else 2
    return text.isupper() or is_mostly_capitals or title_case_count >= required_count


def _is_emphasis(run_of_capitals: str) -> bool:
    """Return whether some words in capitals are ordinary English, as opposed to abbreviations."""
    return any(
        word in EMPHASIZED_WORDS or CONTRACTION_IN_CAPITALS.fullmatch(word)
        for word in WORD.findall(run_of_capitals)
    )


def _in_sentence_case(word: re.Match[str]) -> str:
    """Return the matched word in lower case, with a capital if it starts a sentence or is "I"."""
    lower = word[0].lower()
    search_from = max(word.start() - LOOKBEHIND_CHARACTERS, 0)
    starts_sentence = BEFORE_FIRST_WORD.search(word.string, search_from, word.start())
    is_pronoun_i = lower.split("'")[0] == "i"  # "I", "I'm", "I'll" and so on
    return lower.capitalize() if starts_sentence or is_pronoun_i else lower
