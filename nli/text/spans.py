"""Finds where each of a parser's words stands in the text that was parsed.

This module imports no torch, so code that only reads or prints text can use it.
"""

from collections.abc import Iterator
from typing import NamedTuple


class TokenizedText(NamedTuple):
    """A text together with the words that a parser divided it into.

    Attributes:
        text: The text in its normal form, with one space wherever it has white space.
        words: The parser's words, in order.
    """

    text: str
    words: list[str]


def word_spans(tokenized: TokenizedText) -> Iterator[tuple[int, int]]:
    """Yield the character offsets (start, end) of each word of `tokenized` in its text.

    A parser may respell a word, as when it divides "won't" into "will" and "not". Such a word is
    not in the text, so it gets the single character at the place that the search has reached.
    """
    text = tokenized.text
    offset = 0
    for word in tokenized.words:
        if text.startswith(" ", offset):
            offset += 1
        # The word must start by the character after the next space. Without this limit, a
        # respelt word could match a later occurrence and skip the words in between.
        next_space = text.find(" ", offset)
        if next_space < 0:
            next_space = len(text)
        start = text.find(word, offset, next_space + 1 + len(word))
        if start < 0:
            yield offset, offset + 1
        else:
            offset = start + len(word)
            yield start, offset
