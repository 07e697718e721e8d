"""What every parser gives: the dependency trees of one passage."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

ROOT = -1
CONVERSION = 2  # raise it with any change to the trees, and stored parses are made again


class Parse(NamedTuple):
    """One entry for each word. A head is a position in the passage, or ROOT."""

    sentence: list[int]
    word: list[str]
    head: list[int]
    relation: list[str]
    pos: list[str]
    features: list[str]  # such as Tense=Past|VerbForm=Fin


class Parser(Protocol):
    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """One parse for each text, in order."""
        ...
