"""The embed stage: turn each split's pairs and parses into the arrays that a model reads.

Each split gets a matrix of word vectors for its own vocabulary. The arrays go to two folders.
`data/features/training` has the training pairs and the dev splits that choose the best epoch, and
`data/features/test` has all other splits. The train stage reads only the first folder, so it cannot
choose an epoch on test data, and a new test set does not cause the model to be trained again.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import pyarrow as pa

from nli.core.files import read_json
from nli.core.hub.download import public_name
from nli.core.tables import read_splits, read_table
from nli.corpus.labels import mixed_label_set
from nli.corpus.pairs import check_labels, labels_in
from nli.corpus.roles import TRAIN, TRAINING_SPLITS, validation_splits
from nli.pipeline.params import Params
from nli.pipeline.workspace import SOURCE_RECORD, Workspace
from nli.text.arrays import Features
from nli.text.encode_split import TRIPLET_COLUMNS, encode_split
from nli.text.vectors.sources import recorded_vectors
from nli.training.supervision import training_pairs

# The user is told if a smaller fraction of a split's words than this have a vector.
LOW_COVERAGE = 0.95


def run(params: Params, workspace: Workspace) -> None:
    """Encode every split in `workspace` with the word vectors that `params` names."""
    vector_source = recorded_vectors(workspace.vector_source, params.vectors, params.download)
    vectors = vector_source.open()
    triplets = _read_triplets(workspace)
    splits = workspace.read_pairs(with_augmented=True)
    teacher_tables = read_splits(workspace.taught)
    labels = _model_labels(splits, teacher_tables)
    # These facts are copied into the description of every model that is trained on the arrays.
    origin = {
        "parser": read_json(workspace.parser_source / SOURCE_RECORD),
        "vectors": vector_source.identity,
        "labels": labels,
        "training": _training_sources(splits, workspace),
        **read_json(workspace.layout),
    }

    # The corpus's own training pairs, the extra pairs and the generated ones become one split.
    # `supervision` holds arrays with each pair's source and the teacher's probabilities for it.
    train, supervision = training_pairs(splits, teacher_tables, labels)
    evaluation_splits = {
        name: pairs for name, pairs in splits.items() if name not in TRAINING_SPLITS
    }
    needed_for_training = [TRAIN, *validation_splits(splits)]

    training_features, test_features = Features({}, origin), Features({}, origin)
    coverage = {}
    for name, pairs in {TRAIN: train, **evaluation_splits}.items():
        check_labels(pairs, labels)
        features = training_features if name in needed_for_training else test_features
        features.splits[name], coverage[name] = encode_split(pairs, triplets, vectors, labels)
        words, covered = coverage[name]["words"], coverage[name]["word_coverage"]
        if covered < LOW_COVERAGE:
            workspace.report(
                f"{name}: {round((1 - covered) * words):,} of {words:,} words have no vector in "
                f"{vector_source.settings.source}, and get a random one."
            )
    training_features.splits[TRAIN] = replace(training_features.splits[TRAIN], **supervision)
    training_features.save(workspace.training_features)
    test_features.save(workspace.test_features)
    workspace.write_metrics("embed", coverage)


def _read_triplets(workspace: Workspace) -> pa.Table:
    """Return the parses of the corpus's texts and of any generated texts, ordered by text."""
    triplets = read_table(workspace.triplets, columns=TRIPLET_COLUMNS)
    if not workspace.augmented_triplets.exists():
        return triplets
    generated = read_table(workspace.augmented_triplets, columns=TRIPLET_COLUMNS)
    # The sort is stable, so the words of each text stay in order.
    return pa.concat_tables([triplets, generated]).sort_by("text_id")


def _model_labels(splits: dict[str, pa.Table], teacher_tables: dict[str, pa.Table]) -> list[str]:
    """Return the labels that the model will predict, given those in all of its training data."""
    corpus_labels: set[str] = set()
    added_labels: set[str] = set()
    dev_splits = validation_splits(splits)
    for name, pairs in splits.items():
        if name == TRAIN or name in dev_splits:
            corpus_labels.update(labels_in(pairs))
        elif name in TRAINING_SPLITS:
            added_labels.update(labels_in(pairs))
    for probabilities in teacher_tables.values():
        added_labels.update(probabilities.column_names)
    return list(mixed_label_set(corpus_labels, added_labels))


def _training_sources(splits: dict[str, pa.Table], workspace: Workspace) -> dict[str, Any]:
    """Return what the model card credits: the teacher, and the number of pairs from each file."""
    pairs_by_file = {
        name: dict(Counter(splits[name]["file"].to_pylist()))
        for name in (*TRAINING_SPLITS, *validation_splits(splits))
        if name in splits
    }
    teacher = None
    if identity := read_json(workspace.teacher_source / SOURCE_RECORD)["teacher"]:
        teacher_name, _ = identity
        teacher = public_name(teacher_name)
    return {"data": pairs_by_file, "teacher": teacher}
