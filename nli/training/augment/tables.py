"""Generate extra pairs from a corpus's own sentences, and return them as new splits.

There are two sorts of extra pair. Edits are made and labelled by rules (`nli.text.edits`). Near
misses are unlabelled pairs whose texts share many words (`near_misses.py`).
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nli.corpus.overlap import PairKey, pair_keys, text_key
from nli.corpus.pairs import SCHEMA, clean_pair_with_ids
from nli.corpus.roles import DEV_EDITS, EDITS, NEAR_MISSES, TRAINING_SPLITS, validation_splits
from nli.errors import InputError
from nli.text.edits.make import make_edits
from nli.text.syntax.store import parses_in
from nli.text.syntax.tree import Parse
from nli.text.syntax.workers import distinct_texts
from nli.training.augment.near_misses import VectorLookup, WordSubstituter, borrow_hypotheses
from nli.training.augment.settings import AugmentSettings

MAX_SOURCE_TEXTS = 200_000  # if a corpus has more distinct texts, a random sample is used
MAX_DEV_EDITS_PER_KIND = 200
# The kind of pair, its premise, its hypothesis, and its label if it has one.
GeneratedPair = tuple[str, str, str, str | None]


def generate_splits(
    splits: dict[str, pa.Table],
    triplets: pa.Table,
    look_up_vectors: VectorLookup,
    settings: AugmentSettings,
    seed: int,
) -> dict[str, pa.Table]:
    """Generate edits and near misses, and return them as tables of pairs.

    A generated pair is dropped if it is already in any split, even with different case or
    punctuation, so no dev or test pair can leak into training.

    Args:
        splits: The corpus's tables of pairs, by split name.
        triplets: The dependency parses of the texts in `splits`, with one row for each word.
        look_up_vectors: The function that gives word vectors, for finding similar words.
        settings: How many pairs of each kind to generate.
        seed: The random seed.

    Returns:
        The new splits that are not empty, by name. `edits` and `near_misses` come from training
        sentences. `edits_of_dev` comes from dev sentences (or the holdout's), and is only used
        for scoring. The column `genre` holds each pair's kind.
    """
    training = pa.concat_tables(splits[name] for name in TRAINING_SPLITS if name in splits)
    training_texts = _sample_parsed_texts(training, triplets, seed)
    generated: dict[str, Iterable[GeneratedPair]] = {}
    if settings.edits:
        training_parses = [parse for _, parse in training_texts]
        generated[EDITS] = make_edits(training_parses, settings.edits, seed)
        dev = pa.concat_tables(splits[name] for name in validation_splits(splits))
        dev_parses = [parse for _, parse in _sample_parsed_texts(dev, triplets, seed)]
        dev_count = min(settings.edits, MAX_DEV_EDITS_PER_KIND)
        generated[DEV_EDITS] = make_edits(dev_parses, dev_count, seed + 1)
    if settings.near_misses:
        generated[NEAR_MISSES] = _near_misses(
            training, training_texts, look_up_vectors, settings.near_misses, seed
        )

    seen = {key for pairs in splits.values() for key in pair_keys(pairs)}
    tables = {}
    for name, generated_pairs in generated.items():
        if rows := list(_new_rows(generated_pairs, name, seen)):
            tables[name] = pa.Table.from_pylist(rows, SCHEMA)
    return tables


def _near_misses(
    training: pa.Table,
    parsed_texts: Sequence[tuple[str, Parse]],
    look_up_vectors: VectorLookup,
    count: int,
    seed: int,
) -> list[GeneratedPair]:
    """Generate up to `count` near misses of each of the three kinds, without labels."""
    premises, hypotheses = training["premise"].to_pylist(), training["hypothesis"].to_pylist()
    real_pairs = list(zip(premises, hypotheses, strict=True))
    pairs_by_kind = {"borrowed": borrow_hypotheses(real_pairs, count, seed)}
    substituter = WordSubstituter(parsed_texts, look_up_vectors)
    pairs_by_kind["reworded"] = substituter.reword_sentences(count, seed)
    pairs_by_kind["varied"] = substituter.vary_hypotheses(real_pairs, count, seed)
    return [(kind, *pair, None) for kind, pairs in pairs_by_kind.items() for pair in pairs]


def _sample_parsed_texts(pairs: pa.Table, triplets: pa.Table, seed: int) -> list[tuple[str, Parse]]:
    """Return up to `MAX_SOURCE_TEXTS` distinct texts of `pairs`, each with its parse."""
    texts = distinct_texts([pairs])
    chosen = np.random.default_rng(seed).permutation(len(texts))[:MAX_SOURCE_TEXTS]
    texts = texts.take(np.sort(chosen))
    return list(zip(texts["text"].to_pylist(), parses_in(triplets, texts["text_id"]), strict=True))


def _new_rows(
    generated: Iterable[GeneratedPair], split_name: str, seen: set[PairKey]
) -> Iterator[dict[str, Any]]:
    """Yield a table row for each generated pair that is not in `seen`, and add it to `seen`."""
    for row_number, (kind, premise, hypothesis, label) in enumerate(generated, 1):
        try:
            pair = clean_pair_with_ids({"premise": premise, "hypothesis": hypothesis}, split_name)
        except InputError:  # one of the texts is over the length limits
            continue
        key = text_key(pair["premise"]), text_key(pair["hypothesis"])
        if key not in seen:
            seen.add(key)
            yield pair | {"file": split_name, "row": row_number, "genre": kind, "label": label}
