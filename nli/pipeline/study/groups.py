"""The tables of a study's report that give accuracy by genre and by linguistic phenomenon.

They correspond to Table 6 of the RHD paper (Du, Zong and Su).
"""

from collections.abc import Iterator

import pandas as pd

from nli.evaluation.breakdown import breakdown
from nli.pipeline.study.report_table import ReportTable, format_percent
from nli.pipeline.study.results import VariantResults

MAX_GROUPS = 50  # a table with more rows than this would be too long to read, so it is left out
# The note above the table for each way of grouping the pairs.
NOTES = {
    "genre": "Share is the group's percentage of the pairs that have a genre.",
    "official tag": (
        "These tags come from MultiNLI's authors. Share is the group's percentage of the pairs "
        "that they annotated."
    ),
    "rule-derived tag": (
        "These tags come from rules over the words and parses, and are not MultiNLI's official "
        "ones. Share is the group's percentage of all pairs."
    ),
}


def group_tables(results: dict[str, VariantResults], split: str) -> Iterator[ReportTable]:
    """Yield one table for each way of grouping pairs, with a column for each variant's accuracy.

    Args:
        results: The outputs of each variant's runs, by the variant's name.
        split: The name of the split whose pairs are grouped.
    """
    # Each variant's frame has one row for each group and seed.
    frames = [
        pd.DataFrame(group for rows in variant.predictions(split) for group in breakdown(rows))
        for variant in results.values()
    ]
    if frames[0].empty:  # the split has neither genres nor tagged phenomena
        return
    for kind, note in NOTES.items():
        groups_by_variant = [frame[frame["kind"] == kind].groupby("group") for frame in frames]
        rows = []
        # A group's size is the same in every run, so it is read from the very first.
        for group, first_variant in groups_by_variant[0]:
            first_run = first_variant.iloc[0]
            accuracies = [
                format_percent(groups.get_group(group)["accuracy"].tolist())
                for groups in groups_by_variant
            ]
            size, fraction = f"{first_run['pairs']:,}", f"{first_run['share']:.1%}"
            rows.append([str(group), size, fraction, *accuracies])
        if 0 < len(rows) <= MAX_GROUPS:
            header = [kind.capitalize(), "Pairs", "Share", *results]
            yield ReportTable(f"{split} by {kind}", note, header, rows)
