"""A model folder at work on raw text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import torch

from nli.bundle.folder import Bundle
from nli.core.device import best_device
from nli.core.download import DownloadSettings
from nli.corpus.columns import SIDES
from nli.corpus.pairs import passages
from nli.corpus.records import Record, language_code
from nli.errors import InputError
from nli.explain.explanation import Explanation, check_explainable, explain
from nli.features.arrays import Arrays
from nli.features.encode import encode
from nli.features.vectors import Vectors
from nli.models.inference import predict_logits
from nli.predict.resources import named_parser, named_vectors
from nli.syntax.parsers import ParserModel
from nli.syntax.store import triplet_table
from nli.syntax.tree import Parser
from nli.translation.pairs import PairTranslator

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


class Predictor:
    def __init__(
        self,
        bundle: Bundle,
        parser: ParserModel,
        vectors: Vectors,
        device: torch.device,
        translator: PairTranslator | None = None,
    ) -> None:
        self.bundle, self.device, self.description = bundle, device, bundle.description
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
        device: str | torch.device | None = None,
    ) -> Self:
        """Load a model folder, and fetch the parser and vectors that it names.

        Pairs in another `language` go through `translator`. `downloads` is a folder of archives
        to use instead of the network, and `vectors` the file of a model that has its own.
        `device` is a GPU if there is one, unless it is given.
        """
        folder, language = Path(folder), language_code(language)
        if translator and language == "en":
            raise InputError("A translator needs the pairs' language. Give it with --language.")
        device, bundle = best_device(device), Bundle.load(folder)
        download = DownloadSettings(folder=str(downloads) if downloads else None)
        file = Path(vectors) if vectors else None
        return cls(
            bundle,
            named_parser(bundle.description.parser, download),
            named_vectors(bundle.description.vectors, download, folder, file),
            device,
            None if language == "en" else PairTranslator(language, translator, device),
        )

    def predict(self, pairs: Iterable[Sequence[str]]) -> list[Prediction]:
        """One prediction for each (premise, hypothesis), in order."""
        return [prediction for _, prediction in self.stream(_numbered(pairs))]

    def explain(self, pairs: Iterable[Sequence[str]]) -> list[Explanation]:
        """One explanation for each (premise, hypothesis), in order."""
        return list(self.explanations(_numbered(pairs)))

    def explanations(self, pairs: Iterable[Pair]) -> Iterator[Explanation]:
        check_explainable(self.description)
        for _, translations, arrays in self.prepare(pairs):
            yield from explain(self.bundle, arrays, translations, self.device)

    def stream(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, Prediction]]:
        for part, translations, arrays in self.prepare(pairs):
            logits = predict_logits(self.model, self.description.dataset(arrays, self.device))
            for pair, shares, english in zip(part, logits.softmax(1), translations, strict=True):
                yield pair, Prediction(*self.description.answer(shares), english)

    def prepare(
        self, pairs: Iterable[Pair]
    ) -> Iterator[tuple[list[Pair], Sequence[dict[str, Any]], Arrays]]:
        """What the pipeline's stages do before `evaluate`, a bounded part at a time.

        Each part is its pairs, their translations and their arrays.
        """
        for part in _parts(pairs):
            rows = [passages(pair._asdict(), pair.place) for pair in part]
            translations: Sequence[dict[str, Any]] = [{} for _ in part]
            if self.translator:
                translations = self.translator.translate(rows)
                rows = list(map(passages, translations, (pair.place for pair in part)))
            texts = dict(sorted((row[f"{x}_id"], row[x]) for row in rows for x in SIDES))
            triplets = triplet_table(list(texts), self.parser.parse(list(texts.values())))
            table = pa.Table.from_pylist(
                [row | {"label": "", "place": x.place} for row, x in zip(rows, part, strict=True)]
            )
            yield part, translations, encode(table, triplets, self.vectors)[0]

    @cached_property
    def parser(self) -> Parser:
        on_gpu = self.device.type == "cuda" and self.parser_model.usable_gpus()
        return self.parser_model.load((self.device.index or 0) if on_gpu else None)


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
