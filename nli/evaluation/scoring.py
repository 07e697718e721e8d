"""A model's scores on the labelled pairs of a source."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from nli.errors import InputError
from nli.evaluation.scores import accuracy, is_right, scores
from nli.inference.runner import Stream
from nli.inference.source import Source, named_values

MOST_GROUPS = 1000


def score(stream: Stream, source: Source, by: Sequence[str] = ()) -> dict[str, Any]:
    """`by` are columns, each of whose values gets an accuracy of its own."""
    groups = {column: _groups(source, column) for column in by}
    gold, shares, faults = [], array("f"), Counter[str | None]()
    for pair, found in stream.with_progress(source.labelled(), source.labelled_size):
        gold.append(str(pair.gold_label))
        shares.extend(found.probabilities.values())
        faults[found.translation.get("fault")] += 1
    del faults[None]
    labels = stream.model.labels
    probabilities = np.array(shares).reshape(len(gold), -1)
    result = {"model": stream.model.name} | scores(gold, probabilities, labels)
    result["unlabelled"] = source.size - source.labelled_size
    if flagged := source.languages.flagged:
        result["not_english"] = len(flagged)
    if stream.translator:
        result["translation_faults"] = faults
    if groups:
        right = is_right(gold, [labels[k] for k in probabilities.argmax(1)], labels)
        result["by"] = {
            column: {value: accuracy(right[rows]) for value, rows in members.items()}
            for column, members in groups.items()
        }
    return result


def _groups(source: Source, column: str) -> dict[str, list[int]]:
    """The labelled pairs that have each value, the commonest first."""
    members = defaultdict(list)
    for k, pair in enumerate(source.labelled()):
        value = pair.record and named_values(pair.record).get(column)
        members["" if value is None else str(value).strip()].append(k)
        if len(members) > MOST_GROUPS:
            raise InputError(
                f"{pair.place}: {column!r} has more than {MOST_GROUPS:,} different values. "
                "Group by a column that has fewer."
            )
    return dict(sorted(members.items(), key=lambda item: -len(item[1])))
