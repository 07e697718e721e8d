"""The evaluate stage's results for each split: a table of predictions, metrics and plot data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nli.core.files import replacing, write_text
from nli.corpus.labels import collapse_label, label_set
from nli.corpus.multinli import KAGGLE_PREFIX
from nli.corpus.pairs import TEXT_ID_COLUMNS, labels_in
from nli.corpus.roles import DEV_EDITS, TRAIN, validation_splits
from nli.evaluation.breakdown import PUBLIC_GROUPS, accuracy_by, breakdown
from nli.evaluation.scores import scores
from nli.formats.rows import escape_formula
from nli.formats.write import write_csv

# The columns by which these splits' accuracy is broken down in the metrics file. In HANS, the
# column `genre` holds the heuristic that a pair tests, and in the edits it holds the kind of edit.
ACCURACY_BY = {
    "dev_matched": ["genre"],
    "dev_mismatched": ["genre"],
    "breaking_nli": ["gold_label"],
    "hans": ["genre", "gold_label"],
    "paws": ["gold_label"],
    "med": ["gold_label"],
    DEV_EDITS: ["genre"],
}


class Figures(NamedTuple):
    """The results on one split.

    Attributes:
        metrics: Accuracy and the other scores.
        confusion: The rows of the confusion matrix's plot, one for each gold and predicted label.
        breakdown: The rows of the plot of accuracy by genre and by linguistic phenomenon.
    """

    metrics: dict[str, Any]
    confusion: list[dict[str, Any]]
    breakdown: list[dict[str, Any]]


def prediction_table(
    pairs: pa.Table, probabilities: np.ndarray, model_labels: Sequence[str]
) -> pa.Table:
    """Return the pairs with `gold_label`, the predicted `label`, and a `p_<label>` for each label.

    If either the pairs or the model know only entailment and non-entailment, then neutral and
    contradiction are written as non-entailment for both.

    Args:
        pairs: A split's table of pairs.
        probabilities: [pairs, labels] The model's probabilities.
        model_labels: The model's labels, in that order.
    """
    labels = label_set({*model_labels, *labels_in(pairs)})
    written = pairs["label"].to_pylist()
    gold = pa.array([label and collapse_label(label, labels) for label in written], pa.string())
    table = pa.table({name: pairs[name] for name in pairs.column_names} | {"label": gold})
    table = table.rename_columns({"label": "gold_label"})
    outputs = pa.array([collapse_label(label, labels) for label in model_labels])
    table = table.append_column("label", outputs.take(probabilities.argmax(1)))
    for label, column in zip(model_labels, probabilities.T, strict=True):
        table = table.append_column(f"p_{label}", pa.array(column))
    return table


def figures(name: str, predictions: pa.Table, model_labels: Sequence[str]) -> Figures:
    """Score one split, overall and by genre and linguistic phenomenon.

    The results go into git, so any group whose name comes from a user's own data is left out.

    Args:
        name: The split's name.
        predictions: The result of `prediction_table` for it.
        model_labels: The model's labels.
    """
    rows = predictions.drop_columns(["premise", "hypothesis"]).to_pandas()
    probabilities = rows[[f"p_{label}" for label in model_labels]].to_numpy()
    metrics = scores(rows["gold_label"].tolist(), probabilities, model_labels)
    if name in ACCURACY_BY:
        public = rows.assign(genre=rows["genre"].where(rows["genre"].isin(PUBLIC_GROUPS)))
        metrics["accuracy_by"] = accuracy_by(public, *ACCURACY_BY[name])
    if name == "paws":
        metrics["balanced_accuracy"] = float(np.mean([*metrics["accuracy_by"].values()]))
    cells = [
        {
            "split": name,
            "gold": escape_formula(gold),
            "predicted": escape_formula(predicted),
            "pairs": count,
        }
        for gold, row in metrics.pop("confusion").items()
        for predicted, count in row.items()
    ]
    whole = {"kind": "all", "group": "all", "pairs": len(rows), "share": 1.0}
    public_groups = (group for group in breakdown(rows) if group["group"] in PUBLIC_GROUPS)
    groups = [whole | {"accuracy": metrics["accuracy"]}, *public_groups]
    return Figures(metrics, cells, [{"split": name, **group} for group in groups])


def summary(metrics: dict[str, Any]) -> dict[str, Any]:
    """Return the few `metrics` that DVC shows. XNLI's is the mean over its languages."""
    names = [name for name in metrics if name != TRAIN and not name.startswith("xnli_")]
    headline = {name: {"accuracy": metrics[name]["accuracy"]} for name in names}
    if xnli := [metrics[name]["accuracy"] for name in metrics if name.startswith("xnli_test")]:
        headline["xnli_test"] = {"accuracy": float(np.mean(xnli))}
    for name in validation_splits(names):
        # This split chose the best epoch, so its score is optimistic. That warning is part of the
        # metric's name, so that it appears wherever the metric is shown.
        headline[name] = {"best_epoch_accuracy": headline[name]["accuracy"]}
    return headline


def write_answers(path: Path, predictions: pa.Table) -> None:
    """Write an unlabelled split's `predictions` to `path` as CSV, in Kaggle's form for MultiNLI."""
    if path.name.startswith(KAGGLE_PREFIX):
        table = predictions.select(["pair_id", "label"]).rename_columns(["pairID", "gold_label"])
        write_text(path, table.to_pandas().to_csv(index=False, lineterminator="\n"))
        return
    table = predictions.drop_columns(["gold_label", "genre", "tags", "rule_tags", *TEXT_ID_COLUMNS])
    with replacing(path) as draft, draft.open("wb") as stream:
        write_csv(stream, table.to_pylist(), table.schema)
