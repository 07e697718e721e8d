"""Replacing parts of a text, while keeping track of where each character came from."""

from collections.abc import Sequence
from typing import NamedTuple

Span = tuple[int, int]  # the offsets of a first character, and of the one after the last


class Replacement(NamedTuple):
    """New text for the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def replace(text: str, replacements: Sequence[Replacement]) -> str:
    """The text with these replacements, which are in order and do not overlap."""
    parts, done = [], 0
    for start, end, new in replacements:
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]


def replace_spans(spans: list[Span], replacements: Sequence[Replacement]) -> list[Span]:
    """The source of each character after the replacements, given the source of each before."""
    result, done = [], 0
    for start, end, new in replacements:
        result += spans[done:start]
        if len(new) == end - start:
            result += spans[start:end]
        else:
            result += [(spans[start][0], spans[end - 1][1])] * len(new)
        done = end
    return result + spans[done:]
