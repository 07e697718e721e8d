"""Stacking the arcs of a dependency tree at different heights, so that none hides another."""

from typing import NamedTuple

import numpy as np

from nli.inference.explain.analysis import Passage


class Arc(NamedTuple):
    """An arrow from a head to its dependent.

    Attributes:
        dependent: The position of the word that the arrow points to.
        head: The position of the word that it comes from.
        level: Its height above the words, counted from 1.
    """

    dependent: int
    head: int
    level: int


def stack_arcs(passage: Passage) -> list[Arc]:
    """Place the arcs of `passage`, shortest first, each one level above the highest it spans."""
    links = [
        (position, triplet.head)
        for position, triplet in enumerate(passage.triplets)
        if triplet.head is not None
    ]
    # The level of the highest arc so far over the gap that follows each word.
    heights = np.zeros(len(passage.triplets), int)
    arcs = []
    for dependent, head in sorted(links, key=lambda link: abs(link[0] - link[1])):
        gaps = slice(min(dependent, head), max(dependent, head))
        level = int(heights[gaps].max()) + 1
        heights[gaps] = level
        arcs.append(Arc(dependent, head, level))
    return arcs
