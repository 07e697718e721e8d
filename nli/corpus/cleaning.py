"""Cleans and checks the text of one pair, the same way for training and for prediction.

A passage is either text of a pair: the premise or the hypothesis. This module runs for every row
that a model predicts, so it imports only the standard library and light parts of this package.
"""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from nli.corpus.limits import (
    MAX_EVIDENCE_WORDS,
    MAX_SOURCE_WORDS,
    check_long_text,
    check_pair_size,
    check_passage_size,
    is_long,
)
from nli.errors import InputError
from nli.formats.rows import UNPAIRED_SURROGATE

INVISIBLE_CHARACTER = re.compile(
    # Soft hyphens, zero-width spaces, marks of writing direction and byte order marks.
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    # The zero-width joiner and non-joiner, but only at the start of the text or after a character
    # up to U+052F (Latin, Greek, Cyrillic). Scripts such as Devanagari need them for spelling.
    r"|(?<![^\0-\u052f])[\u200c\u200d]"
)
# Any character that is neither a space nor a control character.
VISIBLE_CHARACTER = re.compile(r"[^\0-\x20\x7f-\x9f]")


def clean_text(text: str) -> str:
    """Return `text` in Unicode form NFC, without invisible characters and with single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", INVISIBLE_CHARACTER.sub("", text))
    return " ".join(text.split())


def clean_pair(
    fields: Mapping[str, Any], place: str, whole_premise_words: int | None = None
) -> tuple[str, str]:
    """Return a pair's premise and hypothesis, cleaned with `clean_text` and checked.

    Args:
        fields: The pair's values under the keys `premise` and `hypothesis`. A number is accepted
            and converted to text, because spreadsheets store a cell such as `42` as a number.
        place: Where the pair comes from, such as `train.csv, row 3`. Error messages start with it.
        whole_premise_words: A premise of more words will be judged through its evidence, and so
            has a far higher limit. None means that every premise is read whole.

    Raises:
        InputError: If a passage is missing, empty, not text, or over the limits in
            `nli.corpus.limits`.
    """
    premise = _clean_passage(fields.get("premise"), "premise", place)
    words_read = premise.count(" ") + 1
    if is_long(premise, whole_premise_words):
        check_long_text([premise], MAX_SOURCE_WORDS, f"{place}: the premise")
        words_read = min(words_read, MAX_EVIDENCE_WORDS)
    else:
        check_passage_size(premise, f"{place}: the premise")
    hypothesis = _clean_passage(fields.get("hypothesis"), "hypothesis", place)
    check_passage_size(hypothesis, f"{place}: the hypothesis")
    check_pair_size(words_read, hypothesis.count(" ") + 1, place)
    return premise, hypothesis


def _clean_passage(value: Any, side: str, place: str) -> str:
    """Clean one passage. `side` is `premise` or `hypothesis`, for error messages."""
    is_ascii_text = type(value) is str and value.isascii()
    text = clean_text(value if is_ascii_text else passage_text(value, side, place))
    if not VISIBLE_CHARACTER.search(text):
        raise InputError(f"{place}: the {side} is empty. Fill it in, or remove the row.")
    return text


def passage_text(value: Any, side: str, place: str) -> str:
    """Convert the cell `value` to a string. Refuses NaN, containers and unpaired surrogates.

    An error message calls the cell `side`, such as "premise", and starts with `place`.
    """
    if value is None:
        return ""
    is_text_or_number = isinstance(value, str | int | float) and value == value  # NaN != NaN
    if not is_text_or_number or UNPAIRED_SURROGATE.search(str(value)):
        raise InputError(f"{place}: the {side} is {repr(value)[:40]}. Write it as plain text.")
    return str(value)
