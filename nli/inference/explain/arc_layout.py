"""Stacking a tree's arcs so that none lies along another."""

from typing import NamedTuple

import numpy as np

from nli.inference.explain.explanation import Passage


class Arc(NamedTuple):
    dependent: int
    head: int
    level: int  # from 1, next to the words


def stack_arcs(passage: Passage) -> list[Arc]:
    """Shortest first, each one level above the highest that it spans."""
    links = [(k, x.head) for k, x in enumerate(passage.triplets) if x.head is not None]
    height, arcs = np.zeros(len(passage.triplets), int), []  # over the gap after each word
    for dependent, head in sorted(links, key=lambda link: abs(link[0] - link[1])):
        gaps = slice(min(dependent, head), max(dependent, head))
        level = int(height[gaps].max()) + 1
        height[gaps] = level
        arcs.append(Arc(dependent, head, level))
    return arcs
