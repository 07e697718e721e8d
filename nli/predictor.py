"""A model in a Python program."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import torch

from nli.core.files import fingerprint
from nli.corpus.columns import LABELLED, SIDES
from nli.errors import InputError
from nli.evaluation.scoring import score
from nli.formats.memory import Table, table_of
from nli.inference.explain.notebook import Explanations
from nli.inference.runner import Prediction, Stream
from nli.inference.source import Pair, Reading
from nli.store.folder_model import open_model
from nli.store.locate import Located

if TYPE_CHECKING:
    import pandas as pd

# A DataFrame, a Hugging Face dataset, a dictionary of columns or of one pair, or a list of
# dictionaries or of (premise, hypothesis).
Pairs = Iterable[Any]
Names = Mapping[str, str] | None  # your names for columns, such as {"premise": "text"}


class Predictor:
    """A loaded model. Threads may share one, and take turns with it."""

    def __init__(self, stream: Stream, options: Mapping[str, Any]) -> None:
        """Use `Predictor.load`. `options` are the keyword arguments that it was called with."""
        self.stream, self.name, self.labels = stream, stream.model.name, stream.model.labels
        located = stream.model.located
        self._options, self._checksum = options, _checksum(located)
        self._source = located.folder.absolute() if located.is_users_folder else located.name
        self._lock = threading.RLock()  # neither the parsers nor the tokenizers are thread-safe

    def __repr__(self) -> str:
        return f"Predictor({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle says how to load the model again, and holds no weights.

        Its checksum also keeps `Dataset.map` from reusing the cached answers of older weights.
        """
        return _load_again, (self._source, self._options, self._checksum)

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        language: str | None = None,
        translator: str | None = None,
        downloads: str | Path | None = None,
        vectors: str | Path | None = None,
        device: str | torch.device | None = None,
        workers: int = 1,
        label_map: Mapping[Any, str] | None = None,
    ) -> Self:
        """Load a model folder, "ready" or a hub model's "OWNER/NAME", and fetch what it needs.

        Pairs in another `language` go through `translator`. `downloads` is a folder of archives
        to use instead of the network, and `vectors` the file of a model that has its own.
        `device` is a GPU if there is one, unless it is given. `workers` are processes that share
        a long list of pairs on the CPU. `label_map` says what the model's or your pairs' own
        labels mean, such as {"LABEL_0": "entailment"}.
        """
        model = open_model(folder, downloads, vectors, device, label_map, workers)
        options = {
            "language": language,
            "translator": translator,
            "downloads": downloads and Path(downloads).absolute(),
            "vectors": vectors and Path(vectors).absolute(),
            "device": device,
            "workers": workers,
            "label_map": dict(label_map or {}),
        }
        return cls(Stream(model, language, translator, workers), options)

    def predict(self, pairs: Pairs, *, columns: Names = None) -> list[Prediction]:
        """One prediction for each pair, in order."""
        return self._predictions(table_of(pairs, SIDES), columns)

    def predict_frame(self, pairs: Pairs, *, columns: Names = None) -> "pd.DataFrame":
        """`label` and each `p_<label>`, with the index of `pairs` if it is a DataFrame.

        If any pair does not look like English, a column `not_english` marks it.
        """
        import pandas as pd

        table = table_of(pairs, SIDES)
        predictions = self._predictions(table, columns)
        rows = [[x.label, *x.probabilities.values()] for x in predictions]
        frame = pd.DataFrame(rows, table.index, ["label", *(f"p_{x}" for x in self.labels)])
        flags = [x.not_english for x in predictions]
        return frame.assign(not_english=flags) if any(flags) else frame

    def explain(self, pairs: Pairs, *, columns: Names = None) -> Explanations:
        """A list of one explanation for each pair, in order."""
        checked = self._pairs(table_of(pairs, SIDES), columns)
        with self._lock:
            return Explanations(self.stream.explanations(checked))

    def evaluate(
        self,
        pairs: Pairs,
        *,
        columns: Names = None,
        labels: str | Sequence[str] | None = None,
        by: str | Sequence[str] = (),
        label_map: Mapping[Any, str] | None = None,
    ) -> dict[str, Any]:
        """What `nli evaluate` prints. A tuple ends in its label.

        `labels` names 0, 1 and so on, and `label_map` says what the pairs' own label words mean.
        """
        order = labels if labels is None or isinstance(labels, str) else list(labels)
        reading = Reading(
            dict(columns or {}), order, language=self.stream.language, label_map=label_map or {}
        )
        source = reading.source(table_of(pairs, LABELLED), self.stream.model, "required")
        with self._lock:
            return score(self.stream, source, source.find([by] if isinstance(by, str) else by))

    def _predictions(self, table: Table, columns: Names) -> list[Prediction]:
        checked = self._pairs(table, columns)
        with self._lock:
            return [found for _, found in self.stream.predictions(checked)]

    def _pairs(self, table: Table, columns: Names) -> Iterable[Pair]:
        reading = Reading(dict(columns or {}), language=self.stream.language)
        return reading.source(table, self.stream.model).pairs() if table.rows else ()


def _checksum(model: Located) -> str:
    """A hash of the model's settings and weights. A hub model's name has its commit already."""
    if model.is_on_hub:
        return model.name
    return fingerprint(sorted([*model.folder.glob("*.json"), *model.folder.glob("*.safetensors")]))


def _load_again(source: str | Path, options: Mapping[str, Any], checksum: str) -> Predictor:
    predictor = Predictor.load(source, **options)
    if predictor._checksum != checksum:
        raise InputError(
            f"{source} has changed since this Predictor was loaded. Load it again with "
            "Predictor.load."
        )
    return predictor
