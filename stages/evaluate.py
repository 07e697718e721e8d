"""Score the model on every evaluation split, and on a sample of train."""

import numpy as np
import pyarrow as pa

from nli.bundle.folder import Bundle
from nli.bundle.start import Start
from nli.catalog.names import locate
from nli.core.device import best_device
from nli.core.tables import read_splits, write_splits
from nli.corpus.pairs import has_labels, shared_pairs
from nli.evaluation.scores import scores
from nli.evaluation.splits import figures, prediction_table, summary, write_answers
from nli.features.arrays import Arrays, Features
from nli.models.inference import predict_logits
from nli.project.params import HUB_LOCK, Params
from nli.task.labels import can_score
from nli.task.roles import TRAIN, TRAINED_ON, choosing_splits, judged_splits, titled

from . import common


def main(params: Params) -> None:
    bundle, splits = Bundle.load(common.MODEL), common.all_splits(made=True)
    trained_on = pa.concat_tables(splits[name] for name in TRAINED_ON if name in splits)
    splits = {name: pairs for name, pairs in splits.items() if name not in TRAINED_ON[1:]}
    predictions = predict(bundle, splits, params)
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
    for name, accuracy in before(bundle, splits).items():
        metrics[name]["accuracy_before"] = accuracy
    for name, own in list(metrics.items())[1:]:
        shared = shared_pairs(splits[name], trained_on)
        print(
            f"{titled(name, metrics)}: {own['accuracy']:.1%} of {own['pairs']:,} pairs"
            + f", from {own.get('accuracy_before', 0):.1%} before fine-tuning"
            * ("accuracy_before" in own)
            + f"; {shared:,} of them are in train too" * bool(shared)
        )
    common.write_metrics("evaluate", metrics)
    common.write_metrics("summary", summary(metrics))


def load_features() -> dict[str, Arrays]:
    return (
        Features.load(common.TRAINING_FEATURES).splits | Features.load(common.TEST_FEATURES).splits
    )


def before(bundle: Bundle, splits: dict[str, pa.Table]) -> dict[str, float]:
    """The accuracy, on the dev and test splits, of any model that this one started from."""
    if not (about := bundle.description.training.get("start")):
        return {}
    start = Start(locate(about["name"], HUB_LOCK))
    if not all(can_score(label, start.labels) for label in bundle.description.labels):
        print(f"{about['name']} has other labels, and so no score before fine-tuning.")
        return {}
    features, found = load_features(), {}
    for name in dict.fromkeys(choosing_splits(splits) + judged_splits(splits)):
        if has_labels(splits[name]):
            shares, gold = start.probabilities(features[name], name), splits[name]["label"]
            found[name] = scores(gold.to_pylist(), shares, start.labels)["accuracy"]
    return found


def predict(bundle: Bundle, splits: dict[str, pa.Table], params: Params) -> dict[str, pa.Table]:
    device = best_device()
    model, labels = bundle.model.to(device), bundle.description.labels
    features = load_features()
    predictions, tags = {}, read_splits(common.TAGS)
    for name, pairs in splits.items():
        chosen = np.arange(len(pairs))
        if name == TRAIN:
            shuffled = np.random.default_rng(params.data.seed).permutation(chosen)
            chosen = np.sort(shuffled[: params.evaluate.train_sample])
        data = bundle.description.dataset(features[name], device)
        probabilities = predict_logits(model, data, chosen).softmax(1).numpy()
        rule_tags = tags[name][0] if name in tags else pa.nulls(len(chosen), pa.string())
        tagged = pairs.take(chosen).append_column("rule_tags", rule_tags)
        predictions[name] = prediction_table(tagged, probabilities, labels)
    return predictions


if __name__ == "__main__":
    common.run(main)
