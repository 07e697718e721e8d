"""Replace parts of a text, and keep track of where each character of the result came from."""

from collections.abc import Sequence
from typing import NamedTuple

Span = tuple[int, int]  # character offsets (start, end), as in text[start:end]


class Replacement(NamedTuple):
    """An instruction to replace one stretch of a text.

    Attributes:
        start: The offset of the first character to replace.
        end: The offset just after the last character to replace.
        text: The text to put there. If it is empty, the characters are deleted.
    """

    start: int
    end: int
    text: str


def apply_replacements(text: str, replacements: Sequence[Replacement]) -> str:
    """Return `text` after the `replacements`, which must be in order and must not overlap."""
    parts, copied_up_to = [], 0
    for start, end, new_text in replacements:
        parts += [text[copied_up_to:start], new_text]
        copied_up_to = end
    return "".join(parts) + text[copied_up_to:]


def update_origins(origins: list[Span], replacements: Sequence[Replacement]) -> list[Span]:
    """Return where each character came from, after some replacements are applied to a text.

    Args:
        origins: For each character of the text before the replacements, its span in the original
            text, as it was before any cleaning.
        replacements: The replacements, which must be in order and must not overlap.
    """
    updated, copied_up_to = [], 0
    for start, end, new_text in replacements:
        updated += origins[copied_up_to:start]
        if len(new_text) == end - start:  # old and new characters correspond one to one
            updated += origins[start:end]
        else:  # each new character comes from the whole stretch that was replaced
            whole_stretch = origins[start][0], origins[end - 1][1]
            updated += [whole_stretch] * len(new_text)
        copied_up_to = end
    return updated + origins[copied_up_to:]
