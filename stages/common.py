"""What all stages share: the pipeline's paths, and how a stage starts and reports."""

import csv
import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nli.core.files import replacing_folder, write_json, write_text
from nli.pipeline.params import Params, read_params
from nli.pipeline.release import check_release

# A study's runs have folders of their own, and read what the workspace has prepared.
DATA = Path(os.environ.get("NLI_PREPARED", "."), "data")
WATCHED = DATA / "watched"
CORPUS_SOURCE = DATA / "download/corpus"
OFFICIAL_TAGS = CORPUS_SOURCE / "tags.zip"
XNLI_SOURCE = DATA / "download/xnli"
PARSER_SOURCE = DATA / "download/parser"
VECTOR_SOURCE = DATA / "download/vectors"
ENCODER_SOURCE = DATA / "download/encoder"
TEACHER_SOURCE = DATA / "download/teacher"
PAIRS = DATA / "pairs"
LAYOUT = PAIRS / "layout.json"
TRANSLATIONS = DATA / "translations"
TRIPLETS = DATA / "triplets.parquet"
TAGS = DATA / "tags"
MADE = DATA / "augmented"
MADE_TRIPLETS = MADE / "triplets.parquet"
TAUGHT = DATA / "taught"
TRAINING_FEATURES = DATA / "features/training"
TEST_FEATURES = DATA / "features/test"
MODEL = Path("data/model")
PREDICTIONS = Path("data/predictions")
METRICS = Path("metrics")
# For work that survives a kill. Queued experiments run in a copy, and DVC_ROOT is the original.
WORK = Path(os.environ.get("DVC_ROOT", "."), "data/work")


def run(stage: Callable[[Params], None]) -> None:
    """Check every section of params.yaml, so that no long work precedes a refusal, then run."""
    check_release()
    stage(read_params())


def all_splits(made: bool = False, **options: object) -> dict[str, Any]:
    """The corpus's tables of pairs, then the translated ones, and perhaps the `made` ones."""
    from nli.core.tables import read_splits  # training runs without pyarrow

    folders = [PAIRS, TRANSLATIONS, *[MADE] * made]
    return {k: pairs for x in folders for k, pairs in read_splits(x, **options).items()}


def write_no_splits(folder: Path) -> None:
    """For a stage that is switched off, which need not import pyarrow."""
    with replacing_folder(folder) as draft:
        write_json(draft / "splits.json", [])


def write_metrics(name: str, metrics: dict[str, Any]) -> None:
    write_json(METRICS / f"{name}.json", _rounded(metrics))


def write_plot(name: str, rows: Sequence[dict[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(_rounded, rows))
    write_text(METRICS / "plots" / f"{name}.csv", text.getvalue())


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 6) if isinstance(value, float) else value
