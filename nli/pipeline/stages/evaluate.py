"""The evaluate stage: score the trained model on every evaluation split and a sample of train.

If the model was fine-tuned, the model that it started from, `start`, is scored too, so that the
user sees the accuracy before and after.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from nli.core.tables import read_splits, write_splits
from nli.corpus.label_match import LabelMatch
from nli.corpus.overlap import shared_pairs_by_split
from nli.corpus.pairs import has_labels
from nli.corpus.roles import (
    TRAIN,
    TRAINING_SPLITS,
    comparison_splits,
    split_title,
    validation_splits,
)
from nli.errors import InputError
from nli.evaluation.before import before_and_after, can_compare, comparison, warning_if_worse
from nli.evaluation.splits import figures, prediction_table, summary, write_answers
from nli.inference.long_premises import split_probabilities
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace
from nli.store.card import IN_DISTRIBUTION, was_trained_on_edits
from nli.store.model import Model
from nli.store.opening import open_model
from nli.text.arrays import Arrays, Features

Metrics = dict[str, dict[str, Any]]  # each split's metrics, by the name of the split


def run(params: Params, workspace: Workspace) -> None:
    """Score `workspace.model` as `params` says, and write its predictions, metrics and plots."""
    training = Features.load(workspace.training_features)
    # A long premise's evidence is parsed in this stage, so the model needs its parser and vectors.
    own_vectors = params.vectors.file
    if own_vectors and own_vectors.name != training.origin["vectors"]["name"]:
        own_vectors = None  # The file was not used: the starting model brought its own vectors.
    model = open_model(workspace.model, downloads=params.download, vectors=own_vectors)
    all_splits = workspace.read_pairs(with_augmented=True)
    # Of the splits that were trained on, only the corpus's own is scored.
    splits = {
        name: pairs
        for name, pairs in all_splits.items()
        if name == TRAIN or name not in TRAINING_SPLITS
    }
    arrays = training.splits | Features.load(workspace.test_features).splits

    predictions = _predict(model, splits, arrays, params, workspace)
    write_splits(workspace.predictions, predictions)
    metrics: Metrics = {}
    confusion_rows, breakdown_rows = [], []
    for name, table in predictions.items():
        if has_labels(splits[name]):
            results = figures(name, table, model.labels)
            metrics[name] = results.metrics
            confusion_rows += results.confusion
            breakdown_rows += results.breakdown
        else:
            path = workspace.predictions / f"{name}.csv"
            write_answers(path, table)
            workspace.report(f"{name}: predictions are in {path}")
    workspace.write_plot("confusion", confusion_rows)
    workspace.write_plot("breakdown", breakdown_rows)

    for name in validation_splits(metrics):
        metrics[name]["chose_the_epoch"] = True
    if params.train.start:
        start = open_model(
            params.train.start,
            lock=workspace.hub_lock,
            label_map=params.data.label_map,
            downloads=params.download,
        )
        match = LabelMatch(start.labels, model.labels)
        if can_compare(match):
            compared = _score_start(start, match, splits, arrays, predictions, workspace)
            for name, start_metrics in compared.items():
                metrics[name] |= start_metrics
        else:
            workspace.report(
                f"{params.train.start} has other labels, so it gets no score before fine-tuning."
            )

    _report_accuracies(metrics, all_splits, workspace)
    # The rules that generate edits were written with these two challenge sets in mind, so a model
    # that was trained on edits has an advantage on them.
    if metrics.keys() & {"hans", "med"} and was_trained_on_edits(model.training):
        workspace.report(IN_DISTRIBUTION)
    dev_metrics = [metrics[name] for name in validation_splits(metrics)]
    # If training kept epoch 0, the saved weights are the starting model's, and any lower score is
    # only rounding in the ONNX graph. A Hugging Face classifier is the exception, because it has
    # been converted, and the conversion may be inexact.
    if params.train.start and (model.training.get("best_epoch") or start.located.is_classifier):
        warning = warning_if_worse(dev_metrics, params.train.start)
        if warning:
            workspace.report(warning)
    workspace.write_metrics("evaluate", metrics)
    workspace.write_metrics("summary", summary(metrics))


def _predict(
    model: Model,
    splits: dict[str, pa.Table],
    arrays: dict[str, Arrays],
    params: Params,
    workspace: Workspace,
) -> dict[str, pa.Table]:
    """Return each split's pairs with their tags and predictions. Train is only sampled."""
    tags = read_splits(workspace.tags)
    predictions = {}
    for name, pairs in splits.items():
        rows = np.arange(len(pairs))
        if name == TRAIN:
            shuffled = np.random.default_rng(params.data.seed).permutation(rows)
            rows = np.sort(shuffled[: params.evaluate.train_sample])
        probabilities = split_probabilities(model, arrays[name].select(rows))
        rule_tags = tags[name]["rule_tags"] if name in tags else pa.nulls(len(rows), pa.string())
        tagged = pairs.take(rows).append_column("rule_tags", rule_tags)
        predictions[name] = prediction_table(tagged, probabilities, model.labels)
    return predictions


def _score_start(
    start: Model,
    match: LabelMatch,
    splits: dict[str, pa.Table],
    arrays: dict[str, Arrays],
    predictions: dict[str, pa.Table],
    workspace: Workspace,
) -> Metrics:
    """Return the accuracy before fine-tuning on each dev and test split that has labels.

    `match` relates the start's labels to those of the fine-tuned model.
    """
    metrics: Metrics = {}
    for name in dict.fromkeys(validation_splits(splits) + comparison_splits(splits)):
        if not has_labels(splits[name]):
            continue
        try:
            before = split_probabilities(start, arrays[name])
        except InputError as error:
            # A Hugging Face classifier refuses a pair that is longer than its maximum length,
            # though the model that was fine-tuned from it can read that pair.
            workspace.report(f"{name} has no score before fine-tuning. {error}")
            continue
        after = np.column_stack([predictions[name][f"p_{label}"] for label in match.new])
        metrics[name] = before_and_after(match, splits[name]["label"].to_pylist(), before, after)
    return metrics


def _report_accuracies(metrics: Metrics, splits: dict[str, pa.Table], workspace: Workspace) -> None:
    """Report each evaluation split's accuracy, and how many of its pairs were also trained on."""
    training_pairs = pa.concat_tables(splits[name] for name in TRAINING_SPLITS if name in splits)
    scored = {name: splits[name] for name in metrics if name != TRAIN}
    for name, also_in_train in shared_pairs_by_split(scored, training_pairs).items():
        scores = metrics[name]
        line = (
            f"{split_title(name, metrics)}: {scores['accuracy']:.1%} of {scores['pairs']:,} pairs"
        )
        line += comparison(scores)
        if also_in_train:
            line += f"; {also_in_train:,} of them are in train too"
        workspace.report(line)
