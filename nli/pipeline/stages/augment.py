"""The augment stage: generate more training pairs from the training sentences, and parse them.

There are two kinds. An edit pairs a sentence with a copy that a rule has changed, for example by
swapping its subject and object, and the rule determines the label. A near miss pairs two texts
that are similar but whose label is unknown, and a teacher model labels it in the teach stage.

The stage does nothing unless `augment.edits` or `augment.near_misses` is above zero.
"""

from collections import Counter
from typing import Any

from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace, write_no_splits


def run(params: Params, workspace: Workspace) -> None:
    """Generate the pairs that `params` asks for, and write them to `workspace.augmented`."""
    if params.augment.edits or params.augment.near_misses:
        metrics = _generate_pairs(params, workspace)
    else:
        write_no_splits(workspace.augmented)
        metrics = {}
    workspace.write_metrics("augment", metrics)


def _generate_pairs(params: Params, workspace: Workspace) -> dict[str, Any]:
    """Write the new splits and their parses, and return the number of pairs of each kind."""
    # These are slow to import, and most runs generate no pairs.
    import numpy as np

    from nli.core.tables import read_splits, read_table, write_splits
    from nli.corpus.labels import LABELS
    from nli.corpus.pairs import check_labels
    from nli.corpus.roles import TRAIN
    from nli.text.syntax.parsers import recorded_parser
    from nli.text.syntax.store import ParseStore, write_triplets
    from nli.text.syntax.workers import distinct_texts, parse_missing
    from nli.text.vectors.sources import recorded_vectors
    from nli.training.augment.tables import generate_splits

    splits = read_splits(workspace.pairs)
    triplets = read_table(workspace.triplets)
    check_labels(splits[TRAIN], LABELS, "edits and near misses have")
    vectors = recorded_vectors(workspace.vector_source, params.vectors, params.download).open()
    generated = generate_splits(splits, triplets, vectors.look_up, params.augment, params.data.seed)
    write_splits(workspace.augmented, generated)

    if generated:
        parser = recorded_parser(workspace.parser_source, params.download)
        cache = ParseStore(workspace.work / "parse", parser.identity)
        texts = distinct_texts(generated.values())
        is_in_corpus = np.isin(texts["text_id"].to_numpy(), triplets["text_id"].unique())
        new_texts = texts.filter(~is_in_corpus)
        parse_missing(new_texts, parser, cache, params.parser.workers)
        write_triplets(workspace.augmented_triplets, cache.select(new_texts["text_id"].to_numpy()))

    metrics = {}
    for name, pairs in generated.items():
        workspace.report(f"{name}: {len(pairs):,} pairs")
        # The genre of a generated pair is the name of the rule that made it.
        metrics[name] = dict(Counter(pairs["genre"].to_pylist()))
    return metrics
