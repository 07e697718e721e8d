"""Read the metrics and predictions that a study's finished training runs have written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nli.core.files import read_json
from nli.core.tables import read_table
from nli.evaluation.breakdown import GROUPING_COLUMNS


@dataclass(frozen=True)
class VariantResults:
    """The outputs of one variant of a model, which was trained once with each of several seeds.

    Each method reads the same file from every run, and returns one entry for each seed.

    Attributes:
        seeds: The random seed of each run.
        folders: The folder of each run, in the same order.
    """

    seeds: Sequence[int]
    folders: Sequence[Path]

    def metric(self, file_stem: str, *keys: str) -> list[Any]:
        """Return one value from a JSON file of metrics, for each run.

        Args:
            file_stem: The file's name in `metrics/`, without ".json", such as "evaluate".
            *keys: The keys that lead to the value in the nested JSON, such as "test", "accuracy".
                With no keys, the value is the whole file.
        """
        values = [read_json(folder / "metrics" / f"{file_stem}.json") for folder in self.folders]
        for key in keys:
            values = [value[key] for value in values]
        return values

    def learning_curves(self) -> list[pd.DataFrame]:
        """Return each run's table of training and dev accuracy by epoch."""
        paths = (folder / "metrics/plots/learning.csv" for folder in self.folders)
        return [pd.read_csv(path, keep_default_na=False) for path in paths]

    def predictions(self, split: str) -> list[pd.DataFrame]:
        """Return each run's predicted labels on `split`, with the gold labels.

        Each table also has the columns by which accuracy is broken down: a pair's genre, and its
        tags, which name linguistic phenomena such as negation (see `nli.evaluation.phenomena`).
        """
        columns = ["premise_id", "gold_label", "label", *GROUPING_COLUMNS.values()]
        paths = (folder / "data/predictions" / f"{split}.parquet" for folder in self.folders)
        return [read_table(path, columns=columns).to_pandas() for path in paths]

    def correct(self, split: str) -> np.ndarray:
        """Return whether each run got each pair of `split` right, with shape [seeds, pairs]."""
        return np.stack([rows["label"] == rows["gold_label"] for rows in self.predictions(split)])

    @property
    def splits(self) -> list[str]:
        """The names of the splits that the runs were scored on."""
        return list(self.metric("evaluate")[0])
