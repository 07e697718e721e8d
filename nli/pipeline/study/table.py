"""A table of text, which any format can lay out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def percent(shares: Sequence[float]) -> str:
    """The mean, with the standard deviation if there are several."""
    mean = f"{100 * np.mean(shares):.1f}"
    return f"{mean} ± {100 * np.std(shares, ddof=1):.1f}" if len(shares) > 1 else mean
