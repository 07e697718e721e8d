"""Score the model on every evaluation split, and on a sample of train."""

from typing import Any

import numpy as np
import pyarrow as pa

from nli.core.device import best_device
from nli.core.tables import read_splits, write_splits
from nli.corpus.label_match import LabelMatch
from nli.corpus.overlap import shared_pairs_by_split
from nli.corpus.pairs import has_labels
from nli.corpus.roles import TRAIN, TRAINED_ON, choosing_splits, judged_splits, titled
from nli.errors import InputError
from nli.evaluation.before import before_and_after, can_compare, comparison, warning_if_worse
from nli.evaluation.splits import figures, prediction_table, summary, write_answers
from nli.pipeline.params import HUB_LOCK, Params
from nli.store.card import IN_DISTRIBUTION, saw_edits
from nli.store.network import Bundle
from nli.text.arrays import Arrays, Features
from nli.training.start import open_start

from . import common


def main(params: Params) -> None:
    bundle, splits = Bundle.load(common.MODEL), common.all_splits(made=True)
    trained_on = pa.concat_tables(splits[name] for name in TRAINED_ON if name in splits)
    splits = {name: pairs for name, pairs in splits.items() if name not in TRAINED_ON[1:]}
    folders = common.TRAINING_FEATURES, common.TEST_FEATURES
    features = {name: x for folder in folders for name, x in Features.load(folder).splits.items()}
    predictions = predict(bundle, splits, features, params)
    found = {
        name: figures(name, table, bundle.description.labels)
        for name, table in predictions.items()
        if has_labels(splits[name])
    }
    write_splits(common.PREDICTIONS, predictions)
    for name in predictions.keys() - found.keys():
        write_answers(common.PREDICTIONS / f"{name}.csv", predictions[name])
        print(f"{name}: predictions are in {common.PREDICTIONS / name}.csv")
    common.write_plot("confusion", [row for each in found.values() for row in each.confusion])
    common.write_plot("breakdown", [row for each in found.values() for row in each.breakdown])

    metrics = {name: each.metrics for name, each in found.items()}
    for name in choosing_splits(metrics):
        metrics[name]["chose_the_epoch"] = True
    for name, compared in against_start(bundle, splits, features, predictions, params).items():
        metrics[name] |= compared
    scored = {name: splits[name] for name in metrics if name != TRAIN}
    for name, in_train in shared_pairs_by_split(scored, trained_on).items():
        print(f"{titled(name, metrics)}: {verdict(metrics[name], in_train)}")
    if scored.keys() & {"hans", "med"} and saw_edits(bundle.description.training):
        print(IN_DISTRIBUTION)
    dev = [metrics[name] for name in choosing_splits(metrics)]
    if params.train.start and (warning := warning_if_worse(dev, params.train.start)):
        print(warning)
    common.write_metrics("evaluate", metrics)
    common.write_metrics("summary", summary(metrics))


def verdict(metrics: dict[str, Any], in_train: int) -> str:
    line = f"{metrics['accuracy']:.1%} of {metrics['pairs']:,} pairs{comparison(metrics)}"
    return f"{line}; {in_train:,} of them are in train too" if in_train else line


def against_start(
    bundle: Bundle,
    splits: dict[str, pa.Table],
    features: dict[str, Arrays],
    predictions: dict[str, pa.Table],
    params: Params,
) -> dict[str, dict[str, float]]:
    """The scores, on the dev and test splits, of any model that this one started from."""
    if not params.train.start:
        return {}
    start, found = open_start(params.train.start, HUB_LOCK, params.data.label_map), {}
    match = LabelMatch(start.labels, bundle.description.labels)
    if not can_compare(match):
        print(f"{params.train.start} has other labels, and so no score before fine-tuning.")
        return {}
    for name in dict.fromkeys(choosing_splits(splits) + judged_splits(splits)):
        if not has_labels(splits[name]):
            continue
        try:
            before = start.probabilities(features[name])
        except InputError as error:  # a classifier reads less at once than the model made from it
            print(f"{name} has no score before fine-tuning. {error}")
            continue
        after = np.column_stack([predictions[name][f"p_{label}"] for label in match.new])
        found[name] = before_and_after(match, splits[name]["label"].to_pylist(), before, after)
    return found


def predict(
    bundle: Bundle, splits: dict[str, pa.Table], features: dict[str, Arrays], params: Params
) -> dict[str, pa.Table]:
    predictions, tags = {}, read_splits(common.TAGS)
    for name, pairs in splits.items():
        chosen = np.arange(len(pairs))
        if name == TRAIN:
            shuffled = np.random.default_rng(params.data.seed).permutation(chosen)
            chosen = np.sort(shuffled[: params.evaluate.train_sample])
        probabilities = bundle.probabilities(features[name].select(chosen), best_device())
        rule_tags = tags[name][0] if name in tags else pa.nulls(len(chosen), pa.string())
        tagged = pairs.take(chosen).append_column("rule_tags", rule_tags)
        predictions[name] = prediction_table(tagged, probabilities, bundle.description.labels)
    return predictions


if __name__ == "__main__":
    common.run(main)
