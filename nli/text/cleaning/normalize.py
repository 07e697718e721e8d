"""One plain form for text that people type in many ways.

Parsers and models learnt from plain sentences, so capitals, a curly apostrophe or Markdown would
change their answers. Every text goes through `normalize` on its way to a parser or an encoder, in
training and in prediction alike. Plain text comes out unchanged.

Each step finds a list of replacements, so that `normalize_with_offsets` can trace every character
back to the text as it was given. A change to these steps must raise `CONVERSION` in
`syntax/tree.py`.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from nli.text.cleaning.letter_case import case_replacements
from nli.text.cleaning.markup import emphasis_replacements, list_replacements, tag_replacements
from nli.text.cleaning.replacement import Replacement, Span, replace, replace_spans

# These are the characters that keyboards, word processors and other scripts put for plain ones.
PLAIN_CHARACTERS = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u2035\u2039\u203a\u00b4\u0091\u0092", "'"),
    **dict.fromkeys(
        "\u02b9\u02bb\u02bc\u02bd\u02c8\u02ca\u055a\u1fbd\u1fbf\u275b\u275c\ua78c", "'"
    ),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u2036\u00ab\u00bb\u0093\u0094\u02ba", '"'),
    **dict.fromkeys("\u275d\u275e\u300c\u300d\u300e\u300f\u301d\u301e\u301f", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2212", "-"),
    "\u3001": ",",
    "\u3002": ".",
}
# Unicode gives these kinds of character a plain equivalent. Its other equivalents can change the
# meaning, as when ten squared becomes 102.
STYLED = re.compile(r"FULLWIDTH|LATIN SMALL LIGATURE|MATHEMATICAL|HORIZONTAL ELLIPSIS")
ESCAPED = re.compile(
    r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"  # an HTML entity
    r"|\\['\"]"  # a quotation mark from a program's string
    r"|\x1b\[[0-9;]*m"  # a terminal's colour
    r"|\u00e2\u20ac[\u2122\u02dc]"  # a curly apostrophe that was read in the wrong encoding
)
UNUSUAL_CHARACTER = re.compile(r"[^ -~]")
APOSTROPHE = re.compile(r"(?<=\w)(?:`|'')(?=\w)|(?<=\wn)(?: ' ?|' )(?=t\b)", re.IGNORECASE)
EXTRA_SPACE = re.compile(r"^ +| +$|(?<= ) +")
# Most texts have none of these, and so skip every step but the one for letter case.
NEEDS_CLEANING = re.compile(r"[^ -~]|[*_`&<\[\\]|''|' [tT]|[nN] '|^\W|^\d+[.)] |[.!?:] [-+>#]")

Step = Callable[[str], Iterator[Replacement]]


def normalize(text: str) -> str:
    """The plain form of a text that has single spaces between its words."""
    normal = text
    for step in _steps(text):
        if replacements := list(step(normal)):
            normal = replace(normal, replacements)
    return normal or text  # a text of nothing but marks still needs a parse


def normalize_with_offsets(text: str) -> tuple[str, list[Span]]:
    """What `normalize` gives, and the part of `text` that each of its characters came from."""
    unchanged = [(k, k + 1) for k in range(len(text))]
    normal, spans = text, unchanged
    for step in _steps(text):
        replacements = list(step(normal))
        normal, spans = replace(normal, replacements), replace_spans(spans, replacements)
    return (normal, spans) if normal else (text, unchanged)


def _steps(text: str) -> tuple[Step, ...]:
    if not NEEDS_CLEANING.search(text):
        return (case_replacements,)
    return (
        _escape_replacements,
        _character_replacements,
        _apostrophe_replacements,
        tag_replacements,
        emphasis_replacements,
        emphasis_replacements,  # once more, for emphasis inside emphasis
        _space_replacements,
        list_replacements,
        case_replacements,
    )


def _escape_replacements(text: str) -> Iterator[Replacement]:
    for match in ESCAPED.finditer(text):
        plain = {"&": html.unescape(match[0]), "\\": match[0][1:], "\x1b": "", "\u00e2": "'"}
        yield Replacement(*match.span(), plain[match[0][0]])


def _character_replacements(text: str) -> Iterator[Replacement]:
    for match in UNUSUAL_CHARACTER.finditer(text):
        yield Replacement(*match.span(), _plain_character(match[0]))


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    name = unicodedata.name(character, "")
    if character in PLAIN_CHARACTERS:
        return PLAIN_CHARACTERS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cc" or name.startswith("VARIATION SELECTOR"):
        return ""
    return unicodedata.normalize("NFKC", character) if STYLED.match(name) else character


def _apostrophe_replacements(text: str) -> Iterator[Replacement]:
    return (Replacement(*match.span(), "'") for match in APOSTROPHE.finditer(text))


def _space_replacements(text: str) -> Iterator[Replacement]:
    return (Replacement(*match.span(), "") for match in EXTRA_SPACE.finditer(text))
