"""The largest inputs. Anything larger is refused, and nothing is ever cut."""

import re

from nli.errors import InputError

MAX_WORDS = 1000  # in a passage, counted between spaces
# Parsers also split at punctuation, so these two bound a text that has few spaces.
MAX_TOKENS = 2000
MAX_CHARACTERS = 20_000
MAX_TRIPLET_PAIRS = 100_000
TOKEN = re.compile(r"[^\W_]+|\S")


def check_passage(text: str, place: str) -> None:
    """`text` has single spaces between its words."""
    if len(text) < 2 * MAX_WORDS:
        return
    for unit, count, limit in (
        ("words", text.count(" ") + 1, MAX_WORDS),
        ("characters", len(text), MAX_CHARACTERS),
        ("words and marks", len(TOKEN.findall(text, 0, MAX_CHARACTERS)), MAX_TOKENS),
    ):
        if count > limit:
            raise InputError(
                f"{place} has {count:,} {unit}, and the limit is {limit:,}. "
                "Shorten it, or remove the row."
            )


def check_pair(premise: int, hypothesis: int, place: str) -> None:
    """Check the passages' lengths: in words before parsing, and in triplets after."""
    if premise * hypothesis > MAX_TRIPLET_PAIRS:
        raise InputError(
            f"{place}: {premise:,} by {hypothesis:,} words make {premise * hypothesis:,} triplet "
            f"pairs, and the limit is {MAX_TRIPLET_PAIRS:,}. Shorten a passage, or remove the row."
        )
