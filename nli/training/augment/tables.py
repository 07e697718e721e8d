"""New pairs from the training sentences, as tables."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from nli.corpus.overlap import PairKey, pair_keys, text_key
from nli.corpus.pairs import SCHEMA, passages
from nli.corpus.roles import DEV_EDITS, EDITS, NEAR_MISSES, TRAINED_ON, choosing_splits
from nli.errors import InputError
from nli.text.syntax.store import parses_in
from nli.text.syntax.tree import Parse
from nli.text.syntax.workers import distinct_texts
from nli.training.augment.near_misses import Rewording, borrowed
from nli.training.augment.settings import AugmentSettings

MOST_SENTENCES = 200_000  # to draw on
MOST_DEV_EDITS = 200  # of each kind
Made = tuple[str, str, str, str | None]  # kind, premise, hypothesis, label


def made_splits(
    splits: dict[str, pa.Table],
    triplets: pa.Table,
    vectors: Callable[[list[str]], tuple[np.ndarray, np.ndarray]],
    settings: AugmentSettings,
    seed: int,
) -> dict[str, pa.Table]:
    """No pair that is made is in any of `splits` already, even in other case or punctuation."""
    training = pa.concat_tables(splits[name] for name in TRAINED_ON if name in splits)
    sentences = _sentences(training, triplets, seed)
    made: dict[str, Iterable[Made]] = {}
    if count := settings.edits:
        from nli.text.edits.make import make_edits  # lemminflect is slow to import

        dev = pa.concat_tables(splits[name] for name in choosing_splits(splits))
        made[EDITS] = make_edits([parse for _, parse in sentences], count, seed)
        parses = [parse for _, parse in _sentences(dev, triplets, seed)]
        made[DEV_EDITS] = make_edits(parses, min(count, MOST_DEV_EDITS), seed + 1)
    if count := settings.near_misses:
        pairs = list(
            zip(*training.select(["premise", "hypothesis"]).to_pydict().values(), strict=True)
        )
        kinds = {"borrowed": borrowed(pairs, count, seed)}
        rewording = Rewording(sentences, vectors)
        kinds["reworded"] = rewording.sentences(count, seed)
        kinds["varied"] = rewording.pairs(pairs, count, seed)
        made[NEAR_MISSES] = [(kind, *pair, None) for kind in kinds for pair in kinds[kind]]

    seen = {key for pairs in splits.values() for key in pair_keys(pairs)}
    tables = {x: pa.Table.from_pylist(list(_new_rows(made[x], x, seen)), SCHEMA) for x in made}
    return {name: table for name, table in tables.items() if len(table)}


def _sentences(pairs: pa.Table, triplets: pa.Table, seed: int) -> list[tuple[str, Parse]]:
    texts = distinct_texts([pairs])
    texts = texts.take(
        np.sort(np.random.default_rng(seed).permutation(len(texts))[:MOST_SENTENCES])
    )
    return list(zip(texts["text"].to_pylist(), parses_in(triplets, texts["text_id"]), strict=True))


def _new_rows(made: Iterable[Made], name: str, seen: set[PairKey]) -> Iterator[dict[str, Any]]:
    for row, (kind, premise, hypothesis, label) in enumerate(made, 1):
        with suppress(InputError):  # it is past the limits
            pair = passages({"premise": premise, "hypothesis": hypothesis}, name)
            if (key := (text_key(pair["premise"]), text_key(pair["hypothesis"]))) not in seen:
                seen.add(key)
                yield pair | {"file": name, "row": row, "genre": kind, "label": label}
