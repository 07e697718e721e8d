"""`Predictor`, the Python interface for predicting, explaining, verifying and evaluating."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from nli.core.files import fingerprint
from nli.core.optional import explaining_missing_library
from nli.corpus.columns import LABELLED_FIELDS, PASSAGE_FIELDS
from nli.errors import InputError
from nli.evaluation.scoring import score
from nli.formats.memory import MemoryTable, table_of
from nli.inference.explain.explanation import Explanations
from nli.inference.runner import Prediction, Runner
from nli.inference.source import InputPair, PairSource, ReadOptions
from nli.inference.verify.settings import THRESHOLD
from nli.store.locate import ModelLocation
from nli.store.opening import open_model

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from nli.inference.verify.claims import Document
    from nli.inference.verify.result import Verification

Pairs = Iterable[Any]
ColumnNames = Mapping[str, str] | None


class Predictor:
    """A loaded model. Make one with `Predictor.load`.

    Its methods take pairs as a pandas DataFrame, a Hugging Face dataset, a dictionary of columns or
    of one pair, or a list of dictionaries or of (premise, hypothesis) tuples. Bad input raises
    `nli.errors.InputError`. Threads may share a predictor, and then take turns with it.

    Attributes:
        name: The model's name. For a model on the hub, it includes the commit.
        labels: The labels that the model chooses from.
    """

    def __init__(self, runner: Runner, options: Mapping[str, Any]) -> None:
        """Wrap `runner`. `options` are the arguments of `load`, which a pickle must repeat."""
        self.runner, self.name, self.labels = runner, runner.model.name, runner.model.labels
        located = runner.model.located
        self._options, self._checksum = options, _checksum(located)
        self._source = located.folder.absolute() if located.is_users_folder else located.name
        self._lock = threading.RLock()  # Neither the parsers nor the tokenizers are thread-safe.

    def __repr__(self) -> str:
        return f"Predictor({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle says how to load the model again, and holds no weights.

        Its checksum also keeps `Dataset.map` from reusing the cached answers of older weights.
        """
        return _load_again, (self._source, self._options, self._checksum)

    @classmethod
    @explaining_missing_library()
    def load(
        cls,
        folder: str | Path,
        *,
        language: str | None = None,
        translator: str | None = None,
        downloads: str | Path | None = None,
        vectors: str | Path | None = None,
        device: "str | torch.device | None" = None,
        workers: int = 1,
        label_map: Mapping[Any, str] | None = None,
        long_premises: Literal["evidence", "whole"] | None = None,
    ) -> Self:
        """Load a model, and download whatever it needs.

        Args:
            folder: A model folder, "ready" for the model in the package, or "OWNER/NAME" on the
                Hugging Face hub.
            language: The language of your pairs, such as "de", to have them translated to English.
            translator: The name or folder of a Hugging Face translation model for that.
            downloads: A folder of downloaded archives, to use instead of the network.
            vectors: Your own file of word vectors, if the model was trained with one.
            device: Where the model runs, such as "cpu" or "cuda:1". By default, a model that
                has an ONNX graph, as "ready" does, runs on the CPU, and any other on a GPU if there
                is one.
            workers: The number of processes that share a long list of pairs on the CPU.
            label_map: What the model's or your pairs' own labels mean, such as
                {"LABEL_0": "entailment"}.
            long_premises: Whether a long premise is judged through its most relevant sentences or
                read whole. By default the model decides, and "ready" uses the evidence.
        """
        model = open_model(
            folder,
            label_map=label_map,
            device=device,
            workers=workers,
            downloads=downloads,
            vectors=vectors,
            long_premises=long_premises,
        )
        options = {
            "language": language,
            "translator": translator,
            "downloads": downloads and Path(downloads).absolute(),
            "vectors": vectors and Path(vectors).absolute(),
            "device": device,
            "workers": workers,
            "label_map": dict(label_map or {}),
            "long_premises": long_premises,
        }
        return cls(Runner(model, language, translator, workers), options)

    def predict(self, pairs: Pairs, *, columns: ColumnNames = None) -> list[Prediction]:
        """Return one prediction for each pair, in order.

        Args:
            pairs: The pairs to label.
            columns: Your names for our columns, such as {"premise": "text"}.
        """
        return self._predictions(table_of(pairs, PASSAGE_FIELDS), columns)

    def predict_frame(self, pairs: Pairs, *, columns: ColumnNames = None) -> "pd.DataFrame":
        """Return a DataFrame with the columns `label`, and `p_<label>` for each label.

        If any pair does not look like English, a further column `not_english` marks it. If any
        premise is too long to read whole, a column `evidence` lists the sentences that were read.

        Args:
            pairs: The pairs to label. If they are a DataFrame, the result has the same index.
            columns: Your names for our columns, such as {"premise": "text"}.
        """
        with explaining_missing_library():
            import pandas as pd

        table = table_of(pairs, PASSAGE_FIELDS)
        predictions = self._predictions(table, columns)
        rows = [[answer.label, *answer.probabilities.values()] for answer in predictions]
        frame = pd.DataFrame(rows, table.index, ["label", *(f"p_{name}" for name in self.labels)])
        if any(answer.evidence for answer in predictions):
            frame["evidence"] = [list(map(asdict, answer.evidence)) for answer in predictions]
        flags = [answer.not_english for answer in predictions]
        return frame.assign(not_english=flags) if any(flags) else frame

    def explain(self, pairs: Pairs, *, columns: ColumnNames = None) -> Explanations:
        """Return a list with one explanation for each pair. It draws itself in Jupyter.

        Args:
            pairs: The pairs to explain.
            columns: Your names for our columns, such as {"premise": "text"}.
        """
        checked = self._checked_pairs(table_of(pairs, PASSAGE_FIELDS), columns)
        with self._lock:
            return Explanations(self.runner.explanations(checked))

    def verify(
        self, document: "Document", claim: str, *, threshold: float = THRESHOLD
    ) -> "Verification":
        """Check each sentence of a text against its sources, as `nli verify` does.

        The predictor keeps the index of recent sources, so further claims about them are quick.

        Args:
            document: The text of one source, a list of such texts, or a dictionary of them by name.
            claim: The summary, answer or other text to check.
            threshold: The lowest probability at which a sentence counts as supported.
        """
        from nli.inference.verify.claims import checked_claims
        from nli.inference.verify.verifier import Verifier

        runner = self.runner
        claims = checked_claims([(document, claim, "The input")], runner.model, runner.language)
        with self._lock:
            [(_, verification)] = Verifier(runner, threshold).verify(claims)
        return verification

    def evaluate(
        self,
        pairs: Pairs,
        *,
        columns: ColumnNames = None,
        labels: str | Sequence[str] | None = None,
        by: str | Sequence[str] = (),
        label_map: Mapping[Any, str] | None = None,
        threshold: float = THRESHOLD,
    ) -> dict[str, Any]:
        """Score the model on labelled pairs, and return what `nli evaluate` prints.

        Args:
            pairs: The pairs, with their gold labels. A tuple is (premise, hypothesis, label).
                Rows with the columns `document` and `claim` are verified instead.
            columns: Your names for our columns, such as {"premise": "text"}.
            labels: The labels that 0, 1 and so on stand for, if your labels are numbers.
            by: One or more columns, each of whose values gets an accuracy of its own.
            label_map: What your pairs' own label words mean.
            threshold: The lowest probability at which a claim's sentence counts as supported.
        """
        options = ReadOptions(
            columns or {},
            labels if labels is None or isinstance(labels, str) else list(labels),
            language=self.runner.language,
            label_map=label_map or {},
        )
        source = PairSource(
            table_of(pairs, LABELLED_FIELDS), self.runner.model, options, "required", documents=None
        )
        groups = source.find_columns([by] if isinstance(by, str) else list(by))
        with self._lock:
            return score(self.runner, source, groups, threshold)

    def _predictions(self, table: MemoryTable, columns: ColumnNames) -> list[Prediction]:
        checked = self._checked_pairs(table, columns)
        with self._lock:
            return [prediction for _, prediction in self.runner.predictions(checked)]

    def _checked_pairs(self, table: MemoryTable, columns: ColumnNames) -> Iterable[InputPair]:
        options = ReadOptions(columns or {}, language=self.runner.language)
        return PairSource(table, self.runner.model, options).pairs() if table.rows else ()


def _checksum(model: ModelLocation) -> str:
    """Hash a model's settings and weights. A hub model's name has its commit already."""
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
