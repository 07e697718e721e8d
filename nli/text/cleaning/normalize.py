"""Convert text to its normal form: plain characters, no markup, and sentence case.

Parsers and models were trained on plain sentences, so capitals, a curly apostrophe or Markdown
would change their output. Every text therefore goes through `normalize` before it reaches a parser
or an encoder, both in training and in prediction. Text that is already plain is not changed.

Each cleaning step yields a list of replacements and does not edit the text itself. That lets
`normalize_with_offsets` trace every character back to the original text.

If you change a step, increase `CONVERSION` in `nli/text/syntax/tree.py`, so that cached parses are
made again.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from nli.text.cleaning.letter_case import case_replacements
from nli.text.cleaning.markup import (
    html_tag_replacements,
    inline_markdown_replacements,
    list_marker_replacements,
)
from nli.text.cleaning.replacement import Replacement, Span, apply_replacements, update_origins

# The ASCII character for each variant that keyboards, word processors and other scripts produce.
ASCII_EQUIVALENTS = {
    # Curly single quotation marks, primes, accents and other characters used as an apostrophe.
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u2035\u2039\u203a\u00b4\u0091\u0092", "'"),
    **dict.fromkeys(
        "\u02b9\u02bb\u02bc\u02bd\u02c8\u02ca\u055a\u1fbd\u1fbf\u275b\u275c\ua78c", "'"
    ),
    # Curly, angled and East Asian double quotation marks.
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u2036\u00ab\u00bb\u0093\u0094\u02ba", '"'),
    **dict.fromkeys("\u275d\u275e\u300c\u300d\u300e\u300f\u301d\u301e\u301f", '"'),
    # Hyphens and the minus sign.
    **dict.fromkeys("\u2010\u2011\u2012\u2212", "-"),
    # The East Asian comma and full stop.
    "\u3001": ",",
    "\u3002": ".",
}
# Unicode's NFKC normalization is only applied to characters whose Unicode name starts like this.
# On others it can change the meaning: it turns "10" with a superscript 2 into "102".
STYLED_CHARACTER_NAME = re.compile(
    r"FULLWIDTH|LATIN SMALL LIGATURE|MATHEMATICAL|HORIZONTAL ELLIPSIS"
)
MISDECODED_APOSTROPHE = "\u00e2\u20ac[\u2122\u02dc]"  # a curly one in UTF-8, read as Windows-1252
ESCAPE_SEQUENCE = re.compile(
    r"(?P<html_entity>&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});)"
    r"|(?P<escaped_quote>\\['\"])"
    r"|(?P<terminal_colour>\x1b\[[0-9;]*m)"
    f"|{MISDECODED_APOSTROPHE}"
)
NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]")
# An apostrophe that was typed as a backtick, doubled, or spaced out: isn`t, isn''t, isn ' t.
MISTYPED_APOSTROPHE = re.compile(r"(?<=\w)(?:`|'')(?=\w)|(?<=\wn)(?: ' ?|' )(?=t\b)", re.IGNORECASE)
EXTRA_SPACE = re.compile(r"^ +| +$|(?<= ) +")
# A quick test for anything that a step other than the last, for letter case, might change. Most
# texts do not match, and so skip those steps.
NEEDS_CLEANING = re.compile(r"[^ -~]|[*_`&<\[\\]|''|' [tT]|[nN] '|^\W|^\d+[.)] |[.!?:] [-+>#]")

CleaningStep = Callable[[str], Iterator[Replacement]]


def normalize(text: str) -> str:
    """Return the normal form of `text`, which must already have single spaces between its words.

    If cleaning would leave nothing, as with "<br>", the text is returned unchanged, because a
    parser cannot take an empty text.
    """
    normalized = text
    for step in _steps_for(text):
        if replacements := list(step(normalized)):
            normalized = apply_replacements(normalized, replacements)
    return normalized or text


def normalize_with_offsets(text: str) -> tuple[str, list[Span]]:
    """Return the normal form of `text`, and the span of `text` that each character came from."""
    original_spans = [(offset, offset + 1) for offset in range(len(text))]
    normalized, origins = text, original_spans
    for step in _steps_for(text):
        replacements = list(step(normalized))
        normalized = apply_replacements(normalized, replacements)
        origins = update_origins(origins, replacements)
    return (normalized, origins) if normalized else (text, original_spans)


def _steps_for(text: str) -> tuple[CleaningStep, ...]:
    """Return the cleaning steps that `text` needs, in the order in which they must run."""
    if not NEEDS_CLEANING.search(text):
        return (case_replacements,)
    return (
        _escape_sequence_replacements,
        _character_replacements,
        _apostrophe_replacements,
        html_tag_replacements,
        inline_markdown_replacements,
        inline_markdown_replacements,  # once more, for emphasis inside emphasis
        _extra_space_replacements,
        list_marker_replacements,
        case_replacements,
    )


def _escape_sequence_replacements(text: str) -> Iterator[Replacement]:
    for match in ESCAPE_SEQUENCE.finditer(text):
        if match["html_entity"]:
            plain = html.unescape(match[0])
        elif match["escaped_quote"]:
            plain = match[0].removeprefix("\\")
        elif match["terminal_colour"]:
            plain = ""
        else:  # the misdecoded apostrophe
            plain = "'"
        yield Replacement(*match.span(), plain)


def _character_replacements(text: str) -> Iterator[Replacement]:
    for match in NOT_PRINTABLE_ASCII.finditer(text):
        yield Replacement(*match.span(), _plain_character(match[0]))


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    """Return the text to put for a character that is not printable ASCII. Most stay as they are."""
    if character in ASCII_EQUIVALENTS:
        return ASCII_EQUIVALENTS[character]
    if character.isspace():
        return " "
    name = unicodedata.name(character, "")
    is_control_character = unicodedata.category(character) == "Cc"
    if is_control_character or name.startswith("VARIATION SELECTOR"):  # both are invisible
        return ""
    if STYLED_CHARACTER_NAME.match(name):
        return unicodedata.normalize("NFKC", character)
    return character


def _apostrophe_replacements(text: str) -> Iterator[Replacement]:
    return (Replacement(*match.span(), "'") for match in MISTYPED_APOSTROPHE.finditer(text))


def _extra_space_replacements(text: str) -> Iterator[Replacement]:
    return (Replacement(*match.span(), "") for match in EXTRA_SPACE.finditer(text))
