"""A split's table of predictions, and the figures that come from it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nli.corpus.labels import fold, label_set
from nli.evaluation.breakdown import accuracy_by, breakdown
from nli.evaluation.scores import confusion, scores

# The groups that belong among a split's headline figures. HANS's genre is its heuristic.
ACCURACY_BY = {
    "dev_matched": ["genre"],
    "dev_mismatched": ["genre"],
    "breaking_nli": ["gold_label"],
    "hans": ["genre", "gold_label"],
}


class Figures(NamedTuple):
    metrics: dict[str, Any]
    confusion: list[dict[str, Any]]
    breakdown: list[dict[str, Any]]


def prediction_table(
    pairs: pa.Table, probabilities: np.ndarray, model_labels: Sequence[str]
) -> pa.Table:
    """If the gold or the predicted labels are two-way, the others are folded to match."""
    gold = pairs["label"].to_pylist()
    labels = label_set({*model_labels, *gold})
    columns = {name: pairs[name] for name in pairs.column_names}
    table = pa.table(columns | {"label": [fold(label, labels) for label in gold]})
    table = table.rename_columns({"label": "gold_label"})
    predicted = pa.array([fold(x, labels) for x in model_labels]).take(probabilities.argmax(1))
    table = table.append_column("label", predicted)
    for label, column in zip(model_labels, probabilities.T, strict=True):
        table = table.append_column(f"p_{label}", pa.array(column))
    return table


def figures(name: str, predictions: pa.Table, model_labels: Sequence[str]) -> Figures:
    rows = predictions.drop_columns(["premise", "hypothesis"]).to_pandas()
    labels = label_set({*model_labels, *rows["gold_label"]})
    counts = confusion(Counter(zip(rows["gold_label"], rows["label"], strict=True)), labels)
    metrics = scores(counts, labels)
    if name in ACCURACY_BY:
        metrics["accuracy_by"] = accuracy_by(rows, *ACCURACY_BY[name])
    cells = [
        {"split": name, "gold": labels[i], "predicted": labels[j], "pairs": int(count)}
        for (i, j), count in np.ndenumerate(counts)
    ]
    whole = {"kind": "all", "group": "all", "pairs": len(rows), "share": 1.0}
    groups = [whole | {"accuracy": metrics["accuracy"]}, *breakdown(rows)]
    return Figures(metrics, cells, [{"split": name, **group} for group in groups])


def submission(predictions: pa.Table) -> str:
    """The CSV that Kaggle takes for MultiNLI's hidden test sets."""
    rows = predictions.select(["pair_id", "label"]).rename_columns(["pairID", "gold_label"])
    return rows.to_pandas().to_csv(index=False, lineterminator="\n")
