"""Writing all pairs of a source, each with its prediction."""

import re
from itertools import count
from typing import Any, BinaryIO

import pyarrow as pa

from nli.corpus.columns import SIDES
from nli.corpus.labels import plain
from nli.formats.write import WRITERS
from nli.inference.runner import Prediction, Stream
from nli.inference.source import Pair, Source, named_values

ANSWER = re.compile(r"(input_)*(label|probabilities|p_.+)", re.IGNORECASE)


def write_predictions(stream: Stream, source: Source, output: BinaryIO, kind: str) -> None:
    """The source's columns, then ours. In a table, each probability has a column."""
    ours = {"label": pa.string()}
    ours |= {f"p_{label}": pa.float32() for label in stream.model.labels}
    if stream.translator:
        ours |= {f"translation_{part}": pa.string() for part in (*SIDES, "fault")}
    if source.languages.flagged:
        ours["not_english"] = pa.bool_()
    names = _kept_names(source, {*ours, "probabilities"})
    theirs = {names[name]: each for name, each in source.types().items()}

    def row(pair: Pair, found: Prediction) -> dict[str, Any]:
        given = named_values(pair.record) if pair.record else {}
        row = {names[name]: value for name, value in given.items()} | {"label": found.label}
        if kind == "jsonl":
            row["probabilities"] = found.probabilities
        else:
            row |= {f"p_{label}": share for label, share in found.probabilities.items()}
        if "not_english" in ours:
            row["not_english"] = found.not_english
        return row | {f"translation_{part}": text for part, text in found.translation.items()}

    rows = (row(*each) for each in stream.with_progress(source.pairs(), source.size))
    WRITERS[kind](output, rows, pa.schema(theirs | ours))


def _kept_names(source: Source, ours: set[str]) -> dict[str, str]:
    """A gold `label` becomes `gold_label`. Any other name that is taken gets `input_` before it.

    An earlier answer's columns all get it alike, and so can still be told for what they are.
    """
    theirs, first = list(source.kinds), named_values(next(iter(source.records())))
    earlier = source.columns.find(theirs, [first.get(name) for name in theirs]).predictions
    answers = [x for x in theirs[earlier[0] :] if ANSWER.fullmatch(x)] if earlier else []
    others = [name for name in theirs if name not in answers]
    prefixes = ("input_" * k for k in count(1))
    prefix = next(x for x in prefixes if not any(x + name in others for name in answers))
    names = {name: prefix + name for name in answers}
    has_gold = "goldlabel" in map(plain, theirs)
    for name in others:
        kept = name
        if plain(name) == "label":
            kept = "input_label" if has_gold else "gold_label"
        while kept in ours or kept in names.values() or (kept != name and kept in theirs):
            kept = f"input_{kept}"
        names[name] = kept
    return names
