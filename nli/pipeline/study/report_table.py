"""The type of a table in a study's report, and the format of the accuracies in its cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class ReportTable(NamedTuple):
    """A table of plain text, which the report's templates lay out as Markdown or as HTML.

    Attributes:
        title: The heading above the table.
        note: A paragraph that explains how to read it.
        header: The name of each column.
        rows: The cells of each row. The first cell names the row.
    """

    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def format_percent(fractions: Sequence[float]) -> str:
    """Write the mean of some `fractions` as a percentage, such as "87.5".

    If there are several, their standard deviation is added, as in "87.5 ± 0.3".
    """
    mean = f"{100 * np.mean(fractions):.1f}"
    if len(fractions) > 1:
        return f"{mean} ± {100 * np.std(fractions, ddof=1):.1f}"
    return mean
