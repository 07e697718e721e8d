"""A split's table of predictions, and the figures that come from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nli.core.files import replacing, write_text
from nli.corpus.labels import fold, label_set
from nli.corpus.multinli import KAGGLE
from nli.corpus.pairs import IDS, labels_in
from nli.corpus.roles import DEV_EDITS, TRAIN, choosing_splits
from nli.evaluation.breakdown import PUBLIC_GROUPS, accuracy_by, breakdown
from nli.evaluation.scores import scores
from nli.formats.rows import guarded
from nli.formats.write import write_csv

# The groups that belong among a split's headline figures. HANS's genre is its heuristic.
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
    metrics: dict[str, Any]
    confusion: list[dict[str, Any]]
    breakdown: list[dict[str, Any]]


def prediction_table(
    pairs: pa.Table, probabilities: np.ndarray, model_labels: Sequence[str]
) -> pa.Table:
    """If the gold or the predicted labels are two-way, the others are folded to match."""
    labels = label_set({*model_labels, *labels_in(pairs)})
    gold = pa.array([x and fold(x, labels) for x in pairs["label"].to_pylist()], pa.string())
    table = pa.table({name: pairs[name] for name in pairs.column_names} | {"label": gold})
    table = table.rename_columns({"label": "gold_label"})
    predicted = pa.array([fold(x, labels) for x in model_labels]).take(probabilities.argmax(1))
    table = table.append_column("label", predicted)
    for label, column in zip(model_labels, probabilities.T, strict=True):
        table = table.append_column(f"p_{label}", pa.array(column))
    return table


def figures(name: str, predictions: pa.Table, model_labels: Sequence[str]) -> Figures:
    """These go into git, so a user's own genres and tags are left out."""
    rows = predictions.drop_columns(["premise", "hypothesis"]).to_pandas()
    shares = rows[[f"p_{label}" for label in model_labels]].to_numpy()
    metrics = scores(rows["gold_label"].tolist(), shares, model_labels)
    if name in ACCURACY_BY:
        public = rows.assign(genre=rows["genre"].where(rows["genre"].isin(PUBLIC_GROUPS)))
        metrics["accuracy_by"] = accuracy_by(public, *ACCURACY_BY[name])
    if name == "paws":
        metrics["balanced_accuracy"] = float(np.mean([*metrics["accuracy_by"].values()]))
    cells = [
        {"split": name, "gold": guarded(gold), "predicted": guarded(predicted), "pairs": count}
        for gold, row in metrics.pop("confusion").items()
        for predicted, count in row.items()
    ]
    whole = {"kind": "all", "group": "all", "pairs": len(rows), "share": 1.0}
    public_groups = (x for x in breakdown(rows) if x["group"] in PUBLIC_GROUPS)
    groups = [whole | {"accuracy": metrics["accuracy"]}, *public_groups]
    return Figures(metrics, cells, [{"split": name, **group} for group in groups])


def summary(metrics: dict[str, Any]) -> dict[str, Any]:
    """The few figures that DVC shows. XNLI's is the mean over its languages."""
    own = [name for name in metrics if name != TRAIN and not name.startswith("xnli_")]
    found = {name: {"accuracy": metrics[name]["accuracy"]} for name in own}
    if xnli := [metrics[name]["accuracy"] for name in metrics if name.startswith("xnli_test")]:
        found["xnli_test"] = {"accuracy": float(np.mean(xnli))}
    for name in choosing_splits(own):  # in the column's own name, so that no view can drop it
        found[name] = {"best_epoch_accuracy": found[name]["accuracy"]}
    return found


def write_answers(path: Path, predictions: pa.Table) -> None:
    """A split that has no labels, as CSV. Kaggle takes MultiNLI's in a form of its own."""
    if path.name.startswith(KAGGLE):
        table = predictions.select(["pair_id", "label"]).rename_columns(["pairID", "gold_label"])
        write_text(path, table.to_pandas().to_csv(index=False, lineterminator="\n"))
        return
    table = predictions.drop_columns(["gold_label", "genre", "tags", "rule_tags", *IDS])
    with replacing(path) as draft, draft.open("wb") as stream:
        write_csv(stream, table.to_pylist(), table.schema)
