"""Score the model on every evaluation split, and on a sample of train."""

import numpy as np
import pyarrow as pa

from nli.bundle.folder import Bundle
from nli.core.device import best_device
from nli.core.files import write_text
from nli.core.tables import read_splits, write_splits
from nli.evaluation.inference import predict_logits
from nli.evaluation.splits import figures, prediction_table, submission
from nli.features.arrays import Features
from nli.project.params import Params

from .common import (
    MODEL,
    PREDICTIONS,
    TAGS,
    TEST_FEATURES,
    TRAINING_FEATURES,
    all_splits,
    run,
    write_metrics,
    write_plot,
)


def main(params: Params) -> None:
    bundle = Bundle.load(MODEL)
    predictions = predict(bundle, params)
    hidden = [name for name in predictions if name.startswith("kaggle_")]
    found = {
        name: figures(name, table, bundle.description.labels)
        for name, table in predictions.items()
        if name not in hidden
    }
    write_splits(PREDICTIONS, predictions)
    for name in hidden:
        write_text(PREDICTIONS / f"{name}.csv", submission(predictions[name]))
    write_plot("confusion", [row for each in found.values() for row in each.confusion])
    write_plot("breakdown", [row for each in found.values() for row in each.breakdown])
    write_metrics("evaluate", {name: each.metrics for name, each in found.items()})


def predict(bundle: Bundle, params: Params) -> dict[str, pa.Table]:
    device = best_device()
    model, labels = bundle.model.to(device), bundle.description.labels
    features = Features.load(TRAINING_FEATURES).splits | Features.load(TEST_FEATURES).splits
    predictions, tags = {}, read_splits(TAGS)
    for name, pairs in all_splits().items():
        chosen = np.arange(len(pairs))
        if name == "train":
            shuffled = np.random.default_rng(params.data.seed).permutation(chosen)
            chosen = np.sort(shuffled[: params.evaluate.train_sample])
        data = bundle.description.dataset(features[name], device)
        probabilities = predict_logits(model, data, chosen).softmax(1).numpy()
        rule_tags = tags[name][0] if name in tags else pa.nulls(len(chosen), pa.string())
        tagged = pairs.take(chosen).append_column("rule_tags", rule_tags)
        predictions[name] = prediction_table(tagged, probabilities, labels)
    return predictions


if __name__ == "__main__":
    run(main)
