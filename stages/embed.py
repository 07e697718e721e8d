"""Turn each split into arrays, with a matrix of vectors for its own vocabulary."""

from nli.core.files import read_json
from nli.core.tables import read_table
from nli.corpus.labels import label_set
from nli.features.arrays import Features
from nli.features.encode import PAIR_COLUMNS, TRIPLET_COLUMNS, encode
from nli.features.sources import VectorSource
from nli.project.params import Params

from .common import (
    PARSER_SOURCE,
    TEST_FEATURES,
    TRAINING_FEATURES,
    TRIPLETS,
    all_splits,
    run,
    write_metrics,
)


def main(params: Params) -> None:
    source = VectorSource(params.vectors, params.download)
    vectors = source.open()
    triplets = read_table(TRIPLETS, columns=TRIPLET_COLUMNS)
    splits = all_splits(columns=PAIR_COLUMNS)
    choosing = "holdout" if "holdout" in splits else "dev"
    seen = [name for name in splits if name == "train" or name.startswith(choosing)]
    labels = label_set({x for name in seen for x in splits[name]["label"].unique().to_pylist()})
    origin = {
        "parser": read_json(PARSER_SOURCE / "source.json"),
        "vectors": source.identity,
        "labels": labels,
        "columns": params.data.columns,
        "numbered_labels": params.data.labels,
    }

    # Training is handed no test split, so it cannot choose on one or be rerun by a new one.
    training, test, coverage = Features({}, origin), Features({}, origin), {}
    for name, pairs in splits.items():
        features = training if name in seen else test
        features.splits[name], coverage[name] = encode(pairs, triplets, vectors, labels)
    training.save(TRAINING_FEATURES)
    test.save(TEST_FEATURES)
    write_metrics("embed", coverage)


if __name__ == "__main__":
    run(main)
