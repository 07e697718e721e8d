"""A model folder at work on raw text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from nli.bundle.folder import Bundle
from nli.core.device import best_device
from nli.core.download import DownloadSettings
from nli.corpus.columns import SIDES
from nli.corpus.limits import check_pair
from nli.corpus.pairs import passages
from nli.corpus.records import Record, language_code
from nli.errors import InputError
from nli.evaluation.inference import predict_logits
from nli.features.arrays import Arrays
from nli.features.batch import Dataset
from nli.features.encode import encode
from nli.features.vectors import Vectors
from nli.predict.resources import named_parser, named_vectors
from nli.syntax.parsers import ParserModel
from nli.syntax.tree import Parser
from nli.translation.pairs import PairTranslator

if TYPE_CHECKING:
    from nli.explain.explanation import Explanation

CHARACTERS_AT_ONCE = 100_000
PAIRS_AT_ONCE = 1000


class Pair(NamedTuple):
    premise: Any
    hypothesis: Any
    place: str  # for messages
    record: Record | None = None  # the row that it came from
    gold_label: str | None = None


@dataclass(frozen=True)
class Prediction:
    label: str
    probabilities: dict[str, float]
    translation: dict[str, str | None] = field(default_factory=dict)


class Prepared(NamedTuple):
    pairs: Sequence[Pair]
    translations: Sequence[dict[str, Any]]
    arrays: Arrays


class Predictor:
    def __init__(
        self,
        bundle: Bundle,
        parser: ParserModel,
        vectors: Vectors,
        translator: PairTranslator | None = None,
    ) -> None:
        self.device, self.description = best_device(), bundle.description
        self.model = bundle.model.to(self.device).eval()
        self.parser_model, self.vectors, self.translator = parser, vectors, translator

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        language: str = "en",
        translator: str | None = None,
        downloads: str | Path | None = None,
        vectors: str | Path | None = None,
    ) -> Self:
        """Load a model folder, and fetch the parser and vectors that it names.

        Pairs in another `language` go through `translator`. `downloads` is a folder of archives
        to use instead of the network, and `vectors` the file of a model that has its own.
        """
        folder, language = Path(folder), language_code(language)
        if translator and language == "en":
            raise InputError("A translator needs the pairs' language. Give it with --language.")
        bundle = Bundle.load(folder)
        download = DownloadSettings(folder=str(downloads) if downloads else None)
        file = Path(vectors) if vectors else None
        return cls(
            bundle,
            named_parser(bundle.description.parser, download),
            named_vectors(bundle.description.vectors, download, folder, file),
            None if language == "en" else PairTranslator(language, translator),
        )

    def predict(self, pairs: Iterable[Sequence[str]]) -> list[Prediction]:
        """One prediction for each (premise, hypothesis), in order."""
        return [prediction for _, prediction in self.stream(_numbered(pairs))]

    def explain(self, pairs: Iterable[Sequence[str]]) -> list["Explanation"]:
        """One explanation for each (premise, hypothesis), in order."""
        from nli.explain.explanation import explain

        return list(explain(self, _numbered(pairs)))

    def stream(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, Prediction]]:
        for prepared in self.prepare(pairs):
            logits = predict_logits(self.model, self.dataset(prepared.arrays))
            found = map(self.prediction, logits.softmax(1).tolist(), prepared.translations)
            yield from zip(prepared.pairs, found, strict=True)

    def prediction(self, probabilities: list[float], translation: dict[str, Any]) -> Prediction:
        labels = self.description.labels
        by_label = dict(zip(labels, probabilities, strict=True))
        return Prediction(labels[int(np.argmax(probabilities))], by_label, translation)

    def dataset(self, arrays: Arrays) -> Dataset:
        return self.description.dataset(arrays, self.device)

    def prepare(self, pairs: Iterable[Pair]) -> Iterator[Prepared]:
        """What the pipeline's stages do before `evaluate`, a bounded part at a time."""
        for part in _parts(pairs):
            rows = [passages(pair._asdict(), pair.place) for pair in part]
            translations: Sequence[dict[str, Any]] = [{} for _ in part]
            if self.translator:
                translations = self.translator.translate(rows)
                rows = list(map(passages, translations, (pair.place for pair in part)))
            table = pa.Table.from_pylist([row | {"label": ""} for row in rows])
            arrays, _ = encode(table, self._triplets(rows), self.vectors)
            for pair, p, h in zip(part, arrays.premise, arrays.hypothesis, strict=True):
                check_pair(int(arrays.length[p]), int(arrays.length[h]), pair.place)
            yield Prepared(part, translations, arrays)

    @cached_property
    def parser(self) -> Parser:
        return self.parser_model.load(0 if self.parser_model.usable_gpus() else None)

    def _triplets(self, rows: list[dict[str, Any]]) -> pa.Table:
        texts = {row[f"{side}_id"]: row[side] for row in rows for side in SIDES}
        ids = sorted(texts)
        parses = self.parser.parse([texts[each] for each in ids])
        columns = {
            name: [value for parse in parses for value in getattr(parse, name)]
            for name in ("word", "head", "relation")
        }
        return pa.table({"text_id": np.repeat(ids, [len(x.word) for x in parses]), **columns})


def _numbered(pairs: Iterable[Sequence[str]]) -> Iterator[Pair]:
    for number, pair in enumerate(pairs, 1):
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(
                f"Pair {number} is {repr(pair)[:40]}. Pass a list of (premise, hypothesis)."
            )
        yield Pair(pair[0], pair[1], f"Pair {number}")


def _parts(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    part, characters = [], 0
    for pair in pairs:
        part.append(pair)
        characters += len(str(pair.premise)) + len(str(pair.hypothesis))
        if len(part) == PAIRS_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
            yield part
            part, characters = [], 0
    if part:
        yield part
