"""The marks of Markdown and HTML that change how a text looks, and not what it says.

Text that is struck out keeps its marks, since its writer took it back.
"""

import re
from collections.abc import Iterator

from nli.text.cleaning.replacement import Replacement

INLINE_TAG = r"</?(?:a|b|i|u|em|strong|span|mark|code|small|font)(?: [\w-]+=[^<>]*)?>"
BLOCK_TAG = r"</?(?:p|br|div|ul|ol|li|h[1-6]|blockquote)(?: [\w-]+=[^<>]*| ?/)?>"
TAG = re.compile(f"{INLINE_TAG}|(?P<block>{BLOCK_TAG})", re.IGNORECASE)
# In each of these, the one group is the text between the marks. A star between two digits or
# spaces multiplies, and an underscore inside a word belongs to a name.
EMPHASIS = re.compile(
    "|".join(
        [
            r"!?\[([^\[\]]+)\]\((?:[^()]|\([^()]*\))+\)",  # a link or an image
            r"(?<![\d*])\*{2,3}(?![\s*])((?:[^*]|\*(?!\*))+?)(?<!\s)\*{2,3}(?![\d*])",
            r"(?<![\w*])\*(?!\s)([^*]+)(?<!\s)\*(?![\w*])",
            r"(?<!\w)_{1,3}(?![\s_])((?:[^_]|(?<=[^\W_])_(?=[^\W_]))+)(?<!\s)_{1,3}(?!\w)",
            r"(?<![\w`])`+([^`]+)`+(?![\w`])",
        ]
    )
)
BULLETS = "\u2022\u2023\u2043\u25aa\u25cf\u25e6\u00b7"
# Before a number, `>`, `+` and `#` mean something, and so does a dash inside a passage.
FIRST_MARKER = re.compile(
    rf"(?:[-*\u2013] |[{BULLETS}] ?|(?:\+|>+|#{{1,6}}) (?![\d$])"
    r"|\[[ xX]\] |(?P<number>\d\d?[.)] ))+"
)
LATER_BULLET = re.compile(rf"(?<=[.!?:] )(?:[-*+>\u2013] (?![\d$])|[{BULLETS}] ?)")
LATER_NUMBER = re.compile(r"(?<=[.!?:] )\d\d?[.)] ")


def tag_replacements(text: str) -> Iterator[Replacement]:
    """Remove HTML tags. One that breaks the line leaves a space."""
    for match in TAG.finditer(text):
        yield Replacement(*match.span(), " " if match["block"] else "")


def emphasis_replacements(text: str) -> Iterator[Replacement]:
    """Remove the marks around emphasis, code and links, and keep the text between them."""
    for match in EMPHASIS.finditer(text):
        start, end = match.span(match.lastindex or 0)
        yield Replacement(match.start(), start, "")
        yield Replacement(end, match.end(), "")


def list_replacements(text: str) -> Iterator[Replacement]:
    """Remove the markers of list items, headings and block quotations.

    Line breaks are spaces by now, so a later item is known by the punctuation before its marker.
    """
    first = FIRST_MARKER.match(text)
    later = LATER_NUMBER if first and first["number"] else LATER_BULLET
    if first:
        yield Replacement(*first.span(), "")
    for match in later.finditer(text, first.end() if first else 0):
        yield Replacement(*match.span(), "")
