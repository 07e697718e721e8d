"""The interface that every parser has, and the two forms in which it returns trees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple, Protocol

import numpy as np

ROOT = -1  # the head of a sentence's root
# The version of the code that makes trees: cleaning, tokenising, and the conversion to Universal
# Dependencies. Raise it with any change to the trees, and stored parses are made again.
CONVERSION = 2


class Parse(NamedTuple):
    """The dependency trees of one text. Each list has one entry for each word.

    Attributes:
        sentence: The number of the word's sentence, from 0. Each sentence has one root.
        word: The word as it is written.
        head: The position of the word's head in the whole text, or `ROOT`.
        relation: The word's Universal Dependencies relation to its head.
        pos: The word's universal part of speech.
        features: The word's morphological features, such as "Tense=Past|VerbForm=Fin".
    """

    sentence: list[int]
    word: list[str]
    head: list[int]
    relation: list[str]
    pos: list[str]
    features: list[str]


class Trees(NamedTuple):
    """What prediction needs of the trees of many texts, with all of their words end to end.

    Attributes:
        length: The number of words in each text.
        vocabulary: The distinct words, in the order in which they first occur.
        word: Each word's index in `vocabulary`.
        head: The position of each word's head within the word's own text, or `ROOT`.
        relations: The names of relations. Some of them may not occur.
        relation: Each word's index in `relations`.
        vectors: The built-in vectors of `vocabulary` if the parser looked them up, or else None.
    """

    length: np.ndarray
    vocabulary: list[str]
    word: np.ndarray
    head: np.ndarray
    relations: list[str]
    relation: np.ndarray
    vectors: np.ndarray | None = None


class Parser(Protocol):
    """A dependency parser that has been loaded."""

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each of the `texts`, in order."""
        ...

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations that `parse` gives for `texts`, as flat arrays."""
        ...


def flatten_parses(parses: Sequence[Parse]) -> Trees:
    """Return `parses` as flat arrays, for a parser that has no faster way to make them."""
    vocabulary, word = index_strings(chain.from_iterable(parse.word for parse in parses))
    relations, relation = index_strings(chain.from_iterable(parse.relation for parse in parses))
    length = np.array([len(parse.word) for parse in parses], np.int64)
    head = np.fromiter(chain.from_iterable(parse.head for parse in parses), np.int64)
    return Trees(length, vocabulary, word, head, relations, relation)


def index_strings(strings: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct `strings` in order of first occurrence, and each one's index there."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(index.__getitem__, strings), np.int64)
    return list(index), indices
