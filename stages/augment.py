"""Make edits and near misses from the training sentences, and parse them like any text."""

from collections import Counter
from typing import Any

from nli.pipeline.params import Params

from . import common


def main(params: Params) -> None:
    if params.augment.edits or params.augment.near_misses:
        common.write_metrics("augment", augment(params))
        return
    common.write_no_splits(common.MADE)
    common.write_metrics("augment", {})


def augment(params: Params) -> dict[str, Any]:
    """Most runs make nothing, and need none of these imports."""
    import numpy as np

    from nli.core.tables import read_splits, read_table, write_splits
    from nli.corpus.labels import LABELS
    from nli.corpus.pairs import check_labels
    from nli.corpus.roles import TRAIN
    from nli.text.syntax.parsers import recorded_parser
    from nli.text.syntax.store import ParseStore, write_triplets
    from nli.text.syntax.workers import distinct_texts, parse_missing
    from nli.text.vectors.sources import VectorSource
    from nli.training.augment.tables import made_splits

    splits, triplets = read_splits(common.PAIRS), read_table(common.TRIPLETS)
    check_labels(splits[TRAIN], LABELS, "edits and near misses have")
    vectors = VectorSource(params.vectors, params.download).open()
    made = made_splits(splits, triplets, vectors.look_up, params.augment, params.data.seed)
    write_splits(common.MADE, made)
    if made:
        parser = recorded_parser(common.PARSER_SOURCE, params.download)
        store, texts = (
            ParseStore(common.WORK / "parse", parser.identity),
            distinct_texts(made.values()),
        )
        texts = texts.filter(~np.isin(texts["text_id"].to_numpy(), triplets["text_id"].unique()))
        parse_missing(texts, parser, store, params.parser.workers)
        write_triplets(common.MADE_TRIPLETS, store.select(texts["text_id"].to_numpy()))
    for name, pairs in made.items():
        print(f"{name}: {len(pairs):,} pairs")
    return {name: dict(Counter(pairs["genre"].to_pylist())) for name, pairs in made.items()}


if __name__ == "__main__":
    common.run(main)
