"""Accuracy on groups of pairs, such as one genre or one linguistic phenomenon.

The functions here read a table of predictions, which has one row for each pair. Its column
`label` holds the predicted label, and `gold_label` the correct one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

# A table of predictions, as columns by name. A dict of lists and a pandas DataFrame both work.
# Any cell that is not a string, such as None or NaN, is a missing value.
PredictionColumns = Mapping[str, Iterable[Any]]

# The ways to group pairs. Each maps to the column that names the groups that a pair belongs to.
# A tag names a linguistic phenomenon, such as negation. Official tags come with MultiNLI, and
# rule-derived tags come from `phenomena.py`.
GROUPING_COLUMNS = {"genre": "genre", "official tag": "tags", "rule-derived tag": "rule_tags"}

# The group names that may be written to metrics files, which are committed to git. Any other name
# comes from a user's own data, and may be private.
PUBLIC_GROUPS = [
    # The genres of MultiNLI and XNLI.
    *"fiction government slate telephone travel facetoface letters nineeleven oup verbatim".split(),
    # The three heuristics that the HANS challenge set tests for.
    *"lexical_overlap subsequence constituent".split(),
    # The kinds of pair in the generated sample corpus.
    *"overlap modifier roles negation hypernym".split(),
    # The other kinds of pair that `nli.text.edits` generates.
    *"cut swap adjective passive reorder lift passage embedding conjunction number date".split(),
    *"quantifier names words".split(),
    # MultiNLI's tags for linguistic phenomena.
    *"ACTIVE/PASSIVE ANTO BELIEF CONDITIONAL COREF LONG_SENTENCE MODAL NEGATION PARAPHRASE".split(),
    *"QUANTIFIER QUANTITY/TIME_REASONING TENSE_DIFFERENCE WORD_OVERLAP".split(),
]


def accuracy_by(rows: PredictionColumns, *columns: str) -> dict[str, float]:
    """Return the accuracy on each group of pairs that have the same values in some columns.

    Args:
        rows: The table of predictions.
        *columns: The columns to group by. A pair with a missing value in one of them is left out.

    Returns:
        The accuracy by group name, sorted by group. A name is the group's values, joined by
        spaces, as in "subsequence entailment".
    """
    outcomes = defaultdict(list)
    group_keys = zip(*(rows[column] for column in columns), strict=True)
    for key, is_correct in zip(group_keys, _correctness(rows), strict=True):
        if all(isinstance(value, str) for value in key):
            outcomes[key].append(is_correct)
    return {" ".join(key): sum(outcomes[key]) / len(outcomes[key]) for key in sorted(outcomes)}


def breakdown(rows: PredictionColumns) -> Iterator[dict[str, Any]]:
    """Yield the size and the accuracy of every genre and tag in the table of predictions `rows`.

    A pair has one genre. It may have several tags, separated by spaces, and counts toward each.

    Yields:
        One dict for each group, with the keys `kind` (the way of grouping, such as "genre"),
        `group` (its name), `pairs` (its size), `share` and `accuracy`. `share` is the group's
        size divided by the number of pairs whose value in that column is not missing.
    """
    correctness = _correctness(rows)
    for kind, column in GROUPING_COLUMNS.items():
        annotated = [
            (value, is_correct)
            for value, is_correct in zip(rows[column], correctness, strict=True)
            if isinstance(value, str)
        ]
        outcomes = defaultdict(list)
        for value, is_correct in annotated:
            groups = [value] if kind == "genre" else value.split()
            for group in groups:
                outcomes[group].append(is_correct)
        for group in sorted(outcomes):
            size = len(outcomes[group])
            yield {
                "kind": kind,
                "group": group,
                "pairs": size,
                "share": size / len(annotated),
                "accuracy": sum(outcomes[group]) / size,
            }


def _correctness(rows: PredictionColumns) -> list[bool]:
    """Return, for each pair, whether its predicted label is its gold label."""
    labels = zip(rows["label"], rows["gold_label"], strict=True)
    return [predicted == gold for predicted, gold in labels]
