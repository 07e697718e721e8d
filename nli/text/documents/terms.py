"""The words by which a statement is matched to its evidence, and how alike two of them are."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from nli.text.vectors.compressed import builtin_vectors

TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")  # a number, or a run of letters
FUNCTION_WORDS = frozenset(
    """a an the and or but nor of in on at to for from by with as into onto over under about than
    then so if is are was were be been being am has have had having do does did will would shall
    should can could may might must it its he him his she her hers they them their theirs we us our
    you your i me my this that these those there here who whom whose which what when where why how
    also not no s t d ll re ve m n such very just both each any some other more most while during
    after before because however""".split()
)
_SMALL_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBER_WORDS = dict(zip(_SMALL_NUMBERS + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
NUMBER_WORDS |= {
    word: number
    for number, word in enumerate("first second third fourth fifth sixth seventh".split(), 1)
}
# What comes before a sentence's first word, such as a label like "Main Risk:" or a quotation mark.
OPENING = re.compile(r"(?:(?:[^\s:]+ ){0,3}[^\s:]+: )?\W*")
ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|e|(?<!s)s|ly|y)$")
STEM_LETTERS = 6
# The cosines at which two words begin to count as alike, and at which they count as the same.
UNRELATED_COSINE, SYNONYM_COSINE = 0.35, 0.85


def terms_of(text: str) -> list[str]:
    """Return the distinct words of `text` that carry content, in lower case."""
    return [
        term for term in dict.fromkeys(TERM.findall(text.lower())) if term not in FUNCTION_WORDS
    ]


def names_and_numbers(text: str) -> set[str]:
    """Return the terms of `text` that are in digits, or have a capital that marks a name."""
    opening = OPENING.match(text)
    assert opening is not None
    return {
        match[0].lower()
        for match in TERM.finditer(text)
        if match[0][0].isdigit() or (match[0].istitle() and match.start() > opening.end())
    } - FUNCTION_WORDS


@lru_cache(maxsize=65_536)
def stem(term: str) -> str:
    """Return what the forms of `term` share: "closed" and "closing", or "1,200" and "1200"."""
    if term[0].isdigit():
        return re.sub(r",|\.0+$|(?<=\.\d)0+$", "", term)
    if term in NUMBER_WORDS:
        return str(NUMBER_WORDS[term])
    return ENDING.sub("", term[: 2 * STEM_LETTERS])[:STEM_LETTERS]


def unit_vectors(terms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of those `terms` that have a built-in vector, and those at length 1.

    Numbers get none, because the vectors of different numbers are much alike.
    """
    indices, matrices = [], []
    for first in range(0, max(len(terms), 1), 10_000):  # Most terms of a long text may be unknown.
        part = terms[first : first + 10_000]
        vectors, known = builtin_vectors().look_up(part)
        known &= np.array([not stem(term)[0].isdigit() for term in part], bool)
        indices.append(first + np.flatnonzero(known))
        matrices.append(vectors[known])
    matrix = np.concatenate(matrices)
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None].clip(1e-6)
    return np.concatenate(indices), matrix


def likeness(cosines: np.ndarray) -> np.ndarray:
    """Turn the `cosines` of word vectors into numbers from 0, for unrelated words, to 1."""
    return ((cosines - UNRELATED_COSINE) / (SYNONYM_COSINE - UNRELATED_COSINE)).clip(0, 1)
