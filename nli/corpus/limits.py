"""The size limits for a pair. Larger input is refused with an error and is never truncated.

A passage is a premise or a hypothesis. A triplet is one edge of a passage's dependency tree: a
head word, a relation and a dependent word. A passage has about one triplet for each word. The RHD
model compares every triplet of the premise with every triplet of the hypothesis, so its memory
use grows with the product of the two lengths.
"""

import re
from collections.abc import Sequence

from nli.errors import InputError

MAX_WORDS = 1000  # In one passage, counting whatever stands between spaces as a word.
# Parsers also split text at punctuation, so the next two limits bound a passage with few spaces.
MAX_TOKENS = 2000
MAX_CHARACTERS = 20_000
MAX_TRIPLET_PAIRS = 100_000  # The premise's length times the hypothesis's length.
# A text that is split into sentences can be far longer, since a model reads only a few at a time.
MAX_SOURCE_WORDS = 1_000_000  # In all the sources of one claim together, or in one long premise.
MAX_CLAIM_WORDS = 50_000
CHARACTERS_FOR_A_WORD = 10  # Such a text may have this many characters for each word of its limit.
MAX_EVIDENCE_WORDS = 160  # The most that a model reads of a source or a long premise, at once.
# A rough token: a run of letters and digits, or any other single character except a space.
TOKEN = re.compile(r"[^\W_]+|\S")


def check_passage_size(text: str, place: str) -> None:
    """Raise `InputError` if a passage has too many words, characters or tokens.

    Args:
        text: The passage, with single spaces between its words.
        place: Names the passage in the error message, such as `train.csv, row 3: the premise`.
    """
    if len(text) < 2 * MAX_WORDS:  # Too short to exceed any of the limits.
        return
    for unit, count, limit in (
        ("words", text.count(" ") + 1, MAX_WORDS),
        ("characters", len(text), MAX_CHARACTERS),
        ("words and marks of punctuation", len(TOKEN.findall(text, 0, MAX_CHARACTERS)), MAX_TOKENS),
    ):
        if count > limit:
            raise InputError(
                f"{place} has {count:,} {unit}, and the limit is {limit:,}. "
                "Shorten it, or remove the row."
            )


def is_long(premise: str, whole_words: int | None) -> bool:
    """Return whether the cleaned `premise` has more than `whole_words`, if that is not None."""
    return whole_words is not None and premise.count(" ") >= whole_words


def check_long_text(texts: Sequence[str], max_words: int, place: str) -> None:
    """Raise `InputError` if `texts` together have more than `max_words`, or too many characters.

    Args:
        texts: The sources of a claim, or one claim or long premise.
        max_words: The limit that applies to them.
        place: Names them in the error message, such as `rows.csv, row 3: the document`.
    """
    count, unit, limit = sum(map(len, texts)), "characters", CHARACTERS_FOR_A_WORD * max_words
    if max_words < count <= limit:
        count, unit, limit = sum(len(text.split()) for text in texts), "words", max_words
    if count > limit:
        raise InputError(
            f"{place} has {count:,} {unit}, and the limit is {limit:,}. Divide it into parts."
        )


def check_pair_size(premise_length: int, hypothesis_length: int, place: str) -> None:
    """Raise `InputError` if the product of the two passages' lengths is over the limit.

    Args:
        premise_length: The premise's number of words before parsing, or of triplets after it.
        hypothesis_length: The hypothesis's length in the same unit.
        place: Names the pair in the error message, such as `train.csv, row 3`.
    """
    triplet_pairs = premise_length * hypothesis_length
    if triplet_pairs > MAX_TRIPLET_PAIRS:
        raise InputError(
            f"{place}: {premise_length:,} by {hypothesis_length:,} words make {triplet_pairs:,} "
            f"triplet pairs, and the limit is {MAX_TRIPLET_PAIRS:,}. That number is the premise's "
            "length times the hypothesis's. Shorten one of them, or remove the row."
        )
