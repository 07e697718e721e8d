"""Accuracy by genre and by phenomenon, as in the paper's Table 6."""

from collections.abc import Iterator

import pandas as pd

from nli.evaluation.breakdown import breakdown
from nli.pipeline.study.results import Results
from nli.pipeline.study.table import Table, percent

NOTES = {
    "genre": "Shares are of the pairs whose genre is given.",
    "official tag": "Tags by MultiNLI's authors. Shares are of the pairs that they looked at.",
    "rule-derived tag": "Tags that rules give from words and parses, not the official ones.",
}


def group_tables(results: dict[str, Results], split: str) -> Iterator[Table]:
    found = {
        name: pd.DataFrame(x for rows in each.predictions(split) for x in breakdown(rows))
        for name, each in results.items()
    }
    for kind, note in NOTES.items() if len(next(iter(found.values()))) else ():
        groups = {name: rows[rows["kind"] == kind].groupby("group") for name, rows in found.items()}
        rows = [
            [
                str(group),
                f"{seeds['pairs'].iloc[0]:,}",
                f"{seeds['share'].iloc[0]:.1%}",
                *(percent(each.get_group(group)["accuracy"].tolist()) for each in groups.values()),
            ]
            for group, seeds in next(iter(groups.values()))
        ]
        if 0 < len(rows) <= 50:
            header = [kind.capitalize(), "Pairs", "Share", *results]
            yield Table(f"{split} by {kind}", note, header, rows)
