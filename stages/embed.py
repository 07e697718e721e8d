"""Turn each split into arrays, with a matrix of vectors for its own vocabulary."""

from nli.core.files import read_json
from nli.core.tables import read_table
from nli.corpus.labels import label_set
from nli.corpus.pairs import check_labels, labels_in
from nli.corpus.roles import TRAIN, choosing_splits
from nli.features.arrays import Features
from nli.features.encode import TRIPLET_COLUMNS, encode
from nli.features.sources import VectorSource
from nli.project.params import Params

from . import common

LOW_COVERAGE = 0.95


def main(params: Params) -> None:
    source = VectorSource(params.vectors, params.download)
    vectors = source.open()
    triplets = read_table(common.TRIPLETS, columns=TRIPLET_COLUMNS)
    splits = common.all_splits()
    seen = [TRAIN, *choosing_splits(splits)]
    labels = label_set({label for name in seen for label in labels_in(splits[name])})
    parser = read_json(common.PARSER_SOURCE / "source.json")
    origin = {
        "parser": parser,
        "vectors": source.identity,
        "labels": labels,
        **read_json(common.LAYOUT),
    }

    # Training is handed no test split, so it cannot choose on one or be rerun by a new one.
    training, test, coverage = Features({}, origin), Features({}, origin), {}
    for name, pairs in splits.items():
        check_labels(pairs, labels)
        features = training if name in seen else test
        features.splits[name], coverage[name] = encode(pairs, triplets, vectors, labels)
        if (share := coverage[name]["word_coverage"]) < LOW_COVERAGE:
            words = coverage[name]["words"]
            print(
                f"{name}: {round((1 - share) * words):,} of {words:,} words have no vector in "
                f"{params.vectors.source}, and get a random one."
            )
    training.save(common.TRAINING_FEATURES)
    test.save(common.TEST_FEATURES)
    common.write_metrics("embed", coverage)


if __name__ == "__main__":
    common.run(main)
