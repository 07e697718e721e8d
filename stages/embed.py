"""Turn each split into arrays, with a matrix of vectors for its own vocabulary."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from nli.core.files import read_json
from nli.core.hub.download import public_name
from nli.core.tables import read_splits, read_table
from nli.corpus.labels import mixed_label_set
from nli.corpus.pairs import check_labels, labels_in
from nli.corpus.roles import TRAIN, TRAINED_ON, choosing_splits
from nli.pipeline.params import Params
from nli.text.arrays import Features
from nli.text.encode import TRIPLET_COLUMNS, encode
from nli.text.vectors.sources import VectorSource
from nli.training.supervision import training_pairs

from . import common

LOW_COVERAGE = 0.95


def main(params: Params) -> None:
    source = VectorSource(params.vectors, params.download)
    vectors = source.open()
    tables = filter(Path.exists, (common.TRIPLETS, common.MADE_TRIPLETS))
    triplets = pa.concat_tables(read_table(path, columns=TRIPLET_COLUMNS) for path in tables)
    if common.MADE_TRIPLETS.exists():
        triplets = triplets.sort_by("text_id")  # which is stable
    splits, taught = common.all_splits(made=True), read_splits(common.TAUGHT)
    seen = [TRAIN, *choosing_splits(splits)]
    added = {x for name in TRAINED_ON[1:] if name in splits for x in labels_in(splits[name])}
    added |= {label for answers in taught.values() for label in answers.column_names}
    labels = mixed_label_set({x for name in seen for x in labels_in(splits[name])}, added)
    used = [name for name in (*TRAINED_ON, *seen[1:]) if name in splits]
    files = {name: dict(Counter(splits[name]["file"].to_pylist())) for name in used}
    train, supervision = training_pairs(splits, taught, labels)
    splits = {TRAIN: train} | {x: pairs for x, pairs in splits.items() if x not in TRAINED_ON}
    parser = read_json(common.PARSER_SOURCE / "source.json")
    teacher = read_json(common.TEACHER_SOURCE / "source.json")["teacher"]
    origin = {
        "parser": parser,
        "vectors": source.identity,
        "labels": labels,
        "training": {"data": files, "teacher": teacher and public_name(teacher[0])},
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
    training.splits[TRAIN] = replace(training.splits[TRAIN], **supervision)
    training.save(common.TRAINING_FEATURES)
    test.save(common.TEST_FEATURES)
    common.write_metrics("embed", coverage)


if __name__ == "__main__":
    common.run(main)
