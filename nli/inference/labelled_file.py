"""Writing every input row, with the model's prediction added to it."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from nli.corpus.columns import PASSAGE_FIELDS
from nli.corpus.labels import normalize_name
from nli.formats.read import suffix_of
from nli.formats.write import WRITERS, ColumnType
from nli.inference.runner import Prediction, Runner
from nli.inference.source import InputPair, PairSource

# The name of a column that an earlier run of `nli predict` or `nli verify` wrote.
PREDICTION_COLUMN = re.compile(
    r"(input_)*(label|probabilities|p_.+|support|sentences)", re.IGNORECASE
)


def write_predictions(
    runner: Runner, source: PairSource, output: BinaryIO, output_format: str
) -> None:
    """Predict every pair, and write its input columns followed by the prediction's columns.

    Args:
        runner: The loaded model.
        source: The pairs.
        output: The open file to write to.
        output_format: "jsonl", "csv" or "parquet". In JSON Lines the probabilities are one object,
            and in the others each has a column.
    """
    probability_columns = [f"p_{label}" for label in runner.model.labels]
    added: dict[str, ColumnType] = {"label": "string"}
    added |= dict.fromkeys(probability_columns, "float32")
    if runner.translator:
        added |= {f"translation_{part}": "string" for part in (*PASSAGE_FIELDS, "fault")}
    if source.has_long_premises:
        added["evidence"] = "string"

    def answer(prediction: Prediction) -> dict[str, Any]:
        row: dict[str, Any] = {"label": prediction.label}
        if output_format == "jsonl":
            row["probabilities"] = prediction.probabilities
        else:
            row.update(zip(probability_columns, prediction.probabilities.values(), strict=True))
        for part, text in prediction.translation.items():
            row[f"translation_{part}"] = text
        if source.has_long_premises:
            row["evidence"] = list(map(asdict, prediction.evidence))
        return row

    predictions = runner.with_progress(source.pairs(), source.size)
    answers = ((pair, answer(prediction)) for pair, prediction in predictions)
    write_answers(source, answers, added, output, output_format)


def write_answers(
    source: PairSource,
    answers: Iterable[tuple[InputPair, dict[str, Any]]],
    added: dict[str, ColumnType],
    output: BinaryIO,
    output_format: str,
) -> None:
    """Write each row's input columns, renamed where they must be, followed by its answer's.

    Args:
        source: The rows.
        answers: Each of them with the values of the added columns.
        added: The names and types of those columns.
        output: The open file to write to.
        output_format: "jsonl", "csv" or "parquet".
    """
    if source.language_check.not_english:
        added = added | {"not_english": "bool"}
        answers = ((pair, row | {"not_english": pair.not_english}) for pair, row in answers)
    new_names = _new_names(source, {*added, "probabilities"})
    kept = {new_names[name]: kind for name, kind in _column_types(source).items()}
    rows = (
        {new_names[name]: value for name, value in pair.values.items()} | answer
        for pair, answer in answers
    )
    WRITERS[output_format](output, rows, kept | added)


def _column_types(source: PairSource) -> dict[str, ColumnType]:
    """A Parquet file's columns keep their types. Other files' types follow from the values."""
    declared = {}
    if isinstance(source.content, Path) and suffix_of(source.content) == ".parquet":
        import pyarrow.parquet as pq  # It is slow to import.

        declared = {column.name.strip(): column.type for column in pq.read_schema(source.content)}
    return {name: declared.get(name, kinds) for name, kinds in source.column_kinds.items()}


def _new_names(source: PairSource, taken: set[str]) -> dict[str, str]:
    """Return the output's name for each input column, so that none clashes with a `taken` name.

    A gold `label` becomes `gold_label`, and any other name that is taken gets `input_` before it.
    The columns of an earlier prediction all get the same prefix, so they still belong together.
    `nli.corpus.columns` recognises these names when the output is read again.
    """
    names, first_row = list(source.column_kinds), next(source.pairs()).values
    earlier_at = source.columns.find(names, [first_row.get(name) for name in names]).predictions
    earlier = list(
        filter(PREDICTION_COLUMN.fullmatch, names[earlier_at[0] :] if earlier_at else [])
    )
    others = [name for name in names if name not in earlier]
    prefixes = ("input_" * repeats for repeats in count(1))
    free_prefix = next(
        prefix for prefix in prefixes if not any(prefix + name in others for name in earlier)
    )
    new_names = {name: free_prefix + name for name in earlier}
    has_gold_column = "goldlabel" in map(normalize_name, names)
    for name in others:
        new = name
        if normalize_name(name) == "label":
            new = "input_label" if has_gold_column else "gold_label"
        while new in taken or new in new_names.values() or (new != name and new in names):
            new = f"input_{new}"
        new_names[name] = new
    return new_names
