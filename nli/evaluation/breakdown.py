"""Accuracy by genre and by phenomenon."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

# Each kind of group, and the column of the predictions that names a pair's groups.
KINDS = {"genre": "genre", "official tag": "tags", "rule-derived tag": "rule_tags"}
# Those of MultiNLI and XNLI, HANS, the generated sample, the edits, and the tags.
PUBLIC_GROUPS = """
    fiction government slate telephone travel facetoface letters nineeleven oup verbatim
    lexical_overlap subsequence constituent
    overlap modifier roles negation hypernym
    cut swap adjective passive reorder lift passage embedding conjunction number date quantifier
    names words
    ACTIVE/PASSIVE ANTO BELIEF CONDITIONAL COREF LONG_SENTENCE MODAL NEGATION PARAPHRASE QUANTIFIER
    QUANTITY/TIME_REASONING TENSE_DIFFERENCE WORD_OVERLAP
""".split()


def accuracy_by(rows: pd.DataFrame, *columns: str) -> dict[str, float]:
    """The share of right predictions in each group, named by its values in `columns`."""
    shares = (rows["label"] == rows["gold_label"]).groupby([rows[c] for c in columns]).mean()
    return {" ".join(np.atleast_1d(key)): share for key, share in shares.items()}


def breakdown(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A share is of the pairs for which that kind of group is known at all."""
    for kind, column in KINDS.items():
        known = rows[column].dropna()
        groups = known if kind == "genre" else known.str.split().explode().dropna()
        members = rows.loc[groups.index].assign(group=groups.to_numpy()).reset_index()
        sizes = groups.value_counts()
        for group, accuracy in accuracy_by(members, "group").items():
            size = int(sizes[group])
            about = {"kind": kind, "group": group, "pairs": size, "share": size / len(known)}
            yield about | {"accuracy": accuracy}
