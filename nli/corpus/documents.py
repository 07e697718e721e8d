"""Checks a claim and its sources. They are not cleaned, since offsets refer to them as given."""

import re
from collections.abc import Sequence
from typing import Any

from nli.corpus.cleaning import passage_text
from nli.corpus.limits import MAX_CLAIM_WORDS, MAX_SOURCE_WORDS, check_long_text
from nli.errors import InputError

HAS_WORD = re.compile(r"[^\W_]")


def checked_sources(values: Sequence[Any], place: str) -> list[str]:
    """Return the sources of one claim as text. Some of them may be empty, but not all.

    Args:
        values: The sources, as a file or a program gave them.
        place: Where they come from, such as `rows.csv, row 3`. Error messages start with it.
    """
    return _checked(values, "document", MAX_SOURCE_WORDS, place)


def checked_claim(value: Any, place: str) -> str:
    """Return the claim `value` as text. Error messages start with `place`."""
    return _checked([value], "claim", MAX_CLAIM_WORDS, place)[0]


def _checked(values: Sequence[Any], name: str, max_words: int, place: str) -> list[str]:
    texts = [passage_text(value, name, place) for value in values]
    check_long_text(texts, max_words, f"{place}: the {name}")
    if not any(map(HAS_WORD.search, texts)):
        raise InputError(f"{place}: the {name} has no words. Fill it in, or leave it out.")
    return texts
