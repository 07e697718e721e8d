"""What all stages share: the pipeline's paths, and how a stage starts and reports."""

import csv
import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nli.core.files import write_json, write_text
from nli.formats.rows import guarded
from nli.project.params import Params, read_params
from nli.project.release import check_release

WATCHED = Path("data/watched")
CORPUS_SOURCE = Path("data/download/corpus")
OFFICIAL_TAGS = CORPUS_SOURCE / "tags.zip"
XNLI_SOURCE = Path("data/download/xnli")
PARSER_SOURCE = Path("data/download/parser")
VECTOR_SOURCE = Path("data/download/vectors")
ENCODER_SOURCE = Path("data/download/encoder")
PAIRS = Path("data/pairs")
LAYOUT = PAIRS / "layout.json"
TRANSLATIONS = Path("data/translations")
TRIPLETS = Path("data/triplets.parquet")
TAGS = Path("data/tags")
TRAINING_FEATURES = Path("data/features/training")
TEST_FEATURES = Path("data/features/test")
MODEL = Path("data/model")
PREDICTIONS = Path("data/predictions")
METRICS = Path("metrics")
# For work that survives a kill. Queued experiments run in a copy, and DVC_ROOT is the original.
WORK = Path(os.environ.get("DVC_ROOT", "."), "data/work")


def run(stage: Callable[[Params], None]) -> None:
    """Check every section of params.yaml, so that no long work precedes a refusal, then run."""
    check_release()
    stage(read_params())


def all_splits(**options: object) -> dict[str, Any]:
    """The corpus's tables of pairs, then the translated ones."""
    from nli.core.tables import read_splits  # training runs without pyarrow

    return read_splits(PAIRS, **options) | read_splits(TRANSLATIONS, **options)


def write_metrics(name: str, metrics: dict[str, Any]) -> None:
    write_json(METRICS / f"{name}.json", _rounded(metrics))


def write_plot(name: str, rows: Sequence[dict[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({k: guarded(v) for k, v in _rounded(row).items()} for row in rows)
    write_text(METRICS / "plots" / f"{name}.csv", text.getvalue())


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 6) if isinstance(value, float) else value
