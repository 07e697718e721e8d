"""Remove the Markdown and HTML markup that changes how a text looks but not what it says.

Strikethrough markup, such as `~~ten~~`, is kept. It shows that the writer retracted those words,
so removing it would change the meaning.
"""

import re
from collections.abc import Iterator

from nli.text.cleaning.replacement import Replacement

INLINE_TAG = r"</?(?:a|b|i|u|em|strong|span|mark|code|small|font)(?: [\w-]+=[^<>]*)?>"
BLOCK_TAG = r"</?(?:p|br|div|ul|ol|li|h[1-6]|blockquote)(?: [\w-]+=[^<>]*| ?/)?>"
HTML_TAG = re.compile(f"{INLINE_TAG}|(?P<block>{BLOCK_TAG})", re.IGNORECASE)

# Each alternative has one group, which captures the text to keep. The patterns do not match an
# asterisk that means multiplication ("2*3", "2 * 3") or an underscore in a name ("my_own_name").
INLINE_MARKDOWN = re.compile(
    "|".join(
        [
            # [a link](address) or ![an image](address)
            r"!?\[([^\[\]]+)\]\((?:[^()]|\([^()]*\))+\)",
            # **bold** or ***bold italic***
            r"(?<![\d*])\*{2,3}(?![\s*])((?:[^*]|\*(?!\*))+?)(?<!\s)\*{2,3}(?![\d*])",
            # *italic*
            r"(?<![\w*])\*(?!\s)([^*]+)(?<!\s)\*(?![\w*])",
            # _italic_, __bold__ or ___bold italic___
            r"(?<!\w)_{1,3}(?![\s_])((?:[^_]|(?<=[^\W_])_(?=[^\W_]))+)(?<!\s)_{1,3}(?!\w)",
            # `code`
            r"(?<![\w`])`+([^`]+)`+(?![\w`])",
        ]
    )
)

BULLETS = "\u2022\u2023\u2043\u25aa\u25cf\u25e6\u00b7"  # round, triangular, square and others
# The markers at the very start of a text: a dash or a bullet, the ">" of a quotation, the "#" of a
# heading, a checkbox, or an item's number. Before a number or a "$", the signs ">", "+" and "#"
# are not markers, since "> 5 mg" means "more than 5 mg".
LEADING_MARKERS = re.compile(
    rf"(?:[-*\u2013] |[{BULLETS}] ?|(?:\+|>+|#{{1,6}}) (?![\d$])"
    r"|\[[ xX]\] |(?P<number>\d\d?[.)] ))+"
)
# The markers of later items. Here a dash before a number is kept too, since it may be a minus sign.
LATER_BULLET = re.compile(rf"(?<=[.!?:] )(?:[-*+>\u2013] (?![\d$])|[{BULLETS}] ?)")
LATER_NUMBER = re.compile(r"(?<=[.!?:] )\d\d?[.)] ")


def html_tag_replacements(text: str) -> Iterator[Replacement]:
    """Yield the replacements that remove HTML tags from `text`.

    A tag that breaks the line, such as `<p>` or `<br>`, becomes a space.
    """
    for match in HTML_TAG.finditer(text):
        yield Replacement(*match.span(), " " if match["block"] else "")


def inline_markdown_replacements(text: str) -> Iterator[Replacement]:
    """Yield the replacements that remove the Markdown around emphasis, code and links in `text`."""
    for match in INLINE_MARKDOWN.finditer(text):
        kept_start, kept_end = match.span(match.lastindex or 0)
        yield Replacement(match.start(), kept_start, "")
        yield Replacement(kept_end, match.end(), "")


def list_marker_replacements(text: str) -> Iterator[Replacement]:
    """Yield the replacements that remove the markers of lists, headings and quotations in `text`.

    Line breaks have already become spaces, so the marker of a later item is recognised by the
    punctuation before it. Later numbers are only removed if the text starts with a numbered item.
    """
    leading = LEADING_MARKERS.match(text)
    if leading:
        yield Replacement(*leading.span(), "")
    later_marker = LATER_NUMBER if leading and leading["number"] else LATER_BULLET
    for match in later_marker.finditer(text, leading.end() if leading else 0):
        yield Replacement(*match.span(), "")
