"""What a variant's finished runs left in their folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nli.core.files import read_json
from nli.core.tables import read_table
from nli.evaluation.breakdown import KINDS


@dataclass(frozen=True)
class Results:
    """Each method gives one entry for each seed."""

    seeds: Sequence[int]
    folders: Sequence[Path]

    def metric(self, stage: str, *keys: str) -> list[Any]:
        values = [read_json(folder / "metrics" / f"{stage}.json") for folder in self.folders]
        for key in keys:
            values = [value[key] for value in values]
        return values

    def plot(self, name: str) -> list[pd.DataFrame]:
        paths = (folder / "metrics/plots" / f"{name}.csv" for folder in self.folders)
        return [pd.read_csv(path, keep_default_na=False) for path in paths]

    def predictions(self, split: str) -> list[pd.DataFrame]:
        columns = ["premise_id", "gold_label", "label", *KINDS.values()]
        paths = (folder / "data/predictions" / f"{split}.parquet" for folder in self.folders)
        return [read_table(path, columns=columns).to_pandas() for path in paths]

    def correct(self, split: str) -> np.ndarray:
        """[seeds, pairs]"""
        return np.stack([rows["label"] == rows["gold_label"] for rows in self.predictions(split)])

    @property
    def splits(self) -> list[str]:
        return list(self.metric("evaluate")[0])
