"""Where the pipeline's stages read and write their files.

A workspace is the folder that the pipeline runs in. It is a clone of the project, a folder that
`nli init` made, or the temporary folder of one call to `nli.train`.
"""

import csv
import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nli.core.files import replacing_folder, write_json, write_text
from nli.pipeline.params import HUB_LOCK, PARAMS

if TYPE_CHECKING:
    import pyarrow as pa

# The file in each folder under data/download that identifies what was downloaded.
SOURCE_RECORD = "source.json"


class Workspace:
    """The paths of the pipeline's files, with methods to write metrics and plots.

    Args:
        root: The folder that holds `params.yaml`, and receives the model, the predictions and
            the metrics.
        prepared_root: The folder whose `data/` holds the outputs of all stages before training.
            It defaults to `root`. A study trains several models, each with its own `root`, on
            the data of one `prepared_root`.
        work_root: The folder whose `data/work/` holds caches and checkpoints. It defaults to
            `root`. DVC runs a queued experiment in a temporary copy of the workspace, and the
            caches stay in the original.
        report: The function that is called with each line of results for the user.

    Attributes:
        params_file: The settings, `params.yaml`.
        hub_lock: The file that pins each Hugging Face model to one commit.
        watched: Symbolic links to the user's own input files, so that DVC notices edits to them.
        corpus_source: The download stage's record of the corpus. The other `*_source` folders
            record XNLI, the parser, the word vectors, the pretrained encoder and the teacher.
        official_tags: MultiNLI's own annotations of linguistic phenomena.
        pairs: One table of premises, hypotheses and labels for each split.
        layout: The column names and label names with which the user's files were read.
        translations: XNLI's pairs, translated into English.
        triplets: The dependency parse of every text, as (head, relation, word) triplets.
        tags: The linguistic phenomena that rules found in each evaluation pair.
        augmented: The pairs that the augment stage generated.
        augmented_triplets: The parses of the generated texts.
        taught: The label probabilities that the teacher model gave to the training pairs.
        training_features: The arrays for training and for choosing the best epoch.
        test_features: The arrays of all other splits.
        model: The trained model's folder.
        predictions: The trained model's predictions for each split.
        metrics: Each stage's metrics as JSON, and the data for DVC's plots.
        work: Caches and checkpoints, which DVC does not track or delete, so that an
            interrupted stage can resume.
    """

    def __init__(
        self,
        root: Path,
        *,
        prepared_root: Path | None = None,
        work_root: Path | None = None,
        report: Callable[[str], object] = print,
    ) -> None:
        self.root = root
        self.prepared_root = prepared_root or root
        self.work_root = work_root or root
        self.report = report

        self.params_file = root / PARAMS
        self.hub_lock = root / HUB_LOCK

        data = self.prepared_root / "data"
        self.watched = data / "watched"
        self.corpus_source = data / "download/corpus"
        self.official_tags = self.corpus_source / "tags.zip"
        self.xnli_source = data / "download/xnli"
        self.parser_source = data / "download/parser"
        self.vector_source = data / "download/vectors"
        self.encoder_source = data / "download/encoder"
        self.teacher_source = data / "download/teacher"
        self.pairs = data / "pairs"
        self.layout = self.pairs / "layout.json"
        self.translations = data / "translations"
        self.triplets = data / "triplets.parquet"
        self.tags = data / "tags"
        self.augmented = data / "augmented"
        self.augmented_triplets = self.augmented / "triplets.parquet"
        self.taught = data / "taught"
        self.training_features = data / "features/training"
        self.test_features = data / "features/test"

        self.model = root / "data/model"
        self.predictions = root / "data/predictions"
        self.metrics = root / "metrics"
        self.work = self.work_root / "data/work"

    @classmethod
    def for_stage(cls) -> Self:
        """Return the workspace of a stage that runs as a command in the current folder.

        The environment variable `NLI_PREPARED`, which a study sets, gives `prepared_root`.
        `DVC_ROOT`, which DVC sets, gives `work_root`.
        """
        return cls(
            Path(),
            prepared_root=Path(os.environ.get("NLI_PREPARED", ".")),
            work_root=Path(os.environ.get("DVC_ROOT", ".")),
        )

    def stage_environment(self) -> dict[str, str]:
        """Return the variables with which `for_stage`, run in `root`, finds this workspace."""
        return {
            "NLI_PREPARED": str(self.prepared_root.absolute()),
            "DVC_ROOT": str(self.work_root.absolute()),
        }

    def read_pairs(
        self, *, with_augmented: bool = False, columns: list[str] | None = None
    ) -> "dict[str, pa.Table]":
        """Return each split's table of pairs by name: first the corpus's, then the translated.

        Args:
            with_augmented: Whether to add the splits that the augment stage generated.
            columns: The columns to read, or None for all of them.
        """
        # The train stage imports this module too, and must run where pyarrow is not installed.
        from nli.core.tables import read_splits

        folders = [self.pairs, self.translations]
        if with_augmented:
            folders.append(self.augmented)
        splits = {}
        for folder in folders:
            splits.update(read_splits(folder, columns=columns))
        return splits

    def write_metrics(self, name: str, metrics: dict[str, Any]) -> None:
        """Write `metrics` to `metrics/<name>.json`, with floats rounded to six places."""
        write_json(self.metrics / f"{name}.json", _rounded(metrics))

    def write_plot(self, name: str, rows: Sequence[dict[str, Any]]) -> None:
        """Write `rows`, which all have the same keys, to `metrics/plots/<name>.csv`."""
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(_rounded, rows))
        write_text(self.metrics / "plots" / f"{name}.csv", text.getvalue())


def write_no_splits(folder: Path) -> None:
    """Replace `folder` with an empty list of splits, as the output of a stage that is off.

    Unlike `nli.core.tables.write_splits`, this does not need pyarrow, which is slow to import.
    """
    with replacing_folder(folder) as draft:
        write_json(draft / "splits.json", [])


def _rounded(value: Any) -> Any:
    """Round a float, or every float in nested dictionaries, to six decimal places."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 6) if isinstance(value, float) else value
