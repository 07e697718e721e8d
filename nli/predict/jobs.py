"""A model over all pairs of a source: writing its predictions, or scoring them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from nli.core.progress import progress_bar
from nli.corpus.columns import SIDES, plain
from nli.corpus.labelling import Labelling
from nli.corpus.labels import label_set
from nli.evaluation.scores import confusion, scores
from nli.formats.write import WRITERS, column_type
from nli.predict.predictor import Pair, Prediction, Predictor
from nli.predict.source import Source, Survey, named_values


def predictions(
    predictor: Predictor, pairs: Iterable[Pair], total: int
) -> Iterator[tuple[Pair, Prediction]]:
    return iter(progress_bar("Predicting", iterable=predictor.stream(pairs), total=total))


def write_predictions(
    predictor: Predictor, source: Source, survey: Survey, stream: BinaryIO, kind: str
) -> None:
    """The source's columns, then ours. In a table, each probability has a column."""
    ours = {"label": pa.string()}
    ours |= {f"p_{label}": pa.float32() for label in predictor.description.labels}
    if predictor.translator:
        ours |= {f"translation_{part}": pa.string() for part in (*SIDES, "fault")}
    names = _kept_names(list(survey.kinds), {*ours, "probabilities"})
    declared = source.declared_types()
    theirs = {names[k]: declared.get(k, column_type(kinds)) for k, kinds in survey.kinds.items()}

    def row(pair: Pair, found: Prediction) -> dict[str, Any]:
        row = {names[name]: value for name, value in named_values(pair).items()}
        row["label"] = found.label
        if kind == "jsonl":
            row["probabilities"] = found.probabilities
        else:
            row |= {f"p_{label}": share for label, share in found.probabilities.items()}
        return row | {f"translation_{part}": text for part, text in found.translation.items()}

    rows = (row(*each) for each in predictions(predictor, source.pairs(), survey.pairs))
    WRITERS[kind](stream, rows, pa.schema(theirs | ours))


def _kept_names(theirs: list[str], ours: set[str]) -> dict[str, str]:
    """`label` becomes `gold_label`. Any other name that is taken gets `input_` before it."""
    has_gold = "goldlabel" in map(plain, theirs)
    names: dict[str, str] = {}
    for name in theirs:
        kept = "gold_label" if plain(name) == "label" and not has_gold else name
        while kept in ours or kept in names.values() or (kept != name and kept in theirs):
            kept = f"input_{kept}"
        names[name] = kept
    return names


def score(
    predictor: Predictor, source: Source, survey: Survey, labelling: Labelling
) -> dict[str, Any]:
    found = predictions(predictor, source.labelled(labelling), survey.labelled)
    outcomes = Counter((str(pair.gold_label), prediction.label) for pair, prediction in found)
    labels = label_set({*predictor.description.labels, *(gold for gold, _ in outcomes)})
    counts = confusion(outcomes, labels)
    rows = (dict(zip(labels, row, strict=True)) for row in counts.tolist())
    return scores(counts, labels) | {
        "unlabelled": survey.pairs - survey.labelled,
        "confusion": dict(zip(labels, rows, strict=True)),
    }
