"""A model in a Python program."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import torch

from nli.corpus.columns import LABELLED, SIDES
from nli.explain.notebook import Explanations
from nli.formats.memory import Table, table_of
from nli.predict.models import open_model
from nli.predict.scoring import score
from nli.predict.source import Pair, Reading
from nli.predict.stream import Prediction, Stream

if TYPE_CHECKING:
    import pandas as pd

# A DataFrame, a Hugging Face dataset, a dictionary of columns or of one pair, or a list of
# dictionaries or of (premise, hypothesis).
Pairs = Iterable[Any]
Names = Mapping[str, str] | None  # your names for columns, such as {"premise": "text"}


class Predictor:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.name, self.labels = stream, stream.model.name, stream.model.labels

    def __repr__(self) -> str:
        return f"Predictor({self.name!r})"

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        language: str = "en",
        translator: str | None = None,
        downloads: str | Path | None = None,
        vectors: str | Path | None = None,
        device: str | torch.device | None = None,
        workers: int = 1,
    ) -> Self:
        """Load a model folder, "ready" or a hub model's "OWNER/NAME", and fetch what it needs.

        Pairs in another `language` go through `translator`. `downloads` is a folder of archives
        to use instead of the network, and `vectors` the file of a model that has its own.
        `device` is a GPU if there is one, unless it is given. `workers` are processes that share
        a long list of pairs.
        """
        model = open_model(folder, downloads, vectors, device)
        return cls(Stream(model, language, translator, workers))

    def predict(self, pairs: Pairs, *, columns: Names = None) -> list[Prediction]:
        """One prediction for each pair, in order."""
        return self._predictions(table_of(pairs, SIDES), columns)

    def predict_frame(self, pairs: Pairs, *, columns: Names = None) -> "pd.DataFrame":
        """`label` and each `p_<label>`, with the index of `pairs` if it is a DataFrame."""
        import pandas as pd

        table = table_of(pairs, SIDES)
        rows = [[x.label, *x.probabilities.values()] for x in self._predictions(table, columns)]
        return pd.DataFrame(rows, table.index, ["label", *(f"p_{x}" for x in self.labels)])

    def explain(self, pairs: Pairs, *, columns: Names = None) -> Explanations:
        """A list of one explanation for each pair, in order."""
        return Explanations(self.stream.explanations(self._pairs(table_of(pairs, SIDES), columns)))

    def evaluate(
        self,
        pairs: Pairs,
        *,
        columns: Names = None,
        labels: str | Sequence[str] | None = None,
        by: str | Sequence[str] = (),
    ) -> dict[str, Any]:
        """What `nli evaluate` prints. `labels` names 0, 1 and so on. A tuple ends in its label."""
        order = labels if labels is None or isinstance(labels, str) else list(labels)
        reading = Reading(dict(columns or {}), order, language=self.stream.language)
        source = reading.source(table_of(pairs, LABELLED), self.stream.model, "required")
        return score(self.stream, source, source.find([by] if isinstance(by, str) else by))

    def _predictions(self, table: Table, columns: Names) -> list[Prediction]:
        return [found for _, found in self.stream.predictions(self._pairs(table, columns))]

    def _pairs(self, table: Table, columns: Names) -> Iterable[Pair]:
        reading = Reading(dict(columns or {}), language=self.stream.language)
        return reading.source(table, self.stream.model).pairs() if table.rows else ()
