"""A loaded model at work on any number of raw pairs, a bounded part at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from nli.core.pool import in_order
from nli.core.progress import progress_bar, say
from nli.corpus.labels import answer
from nli.corpus.pairs import passages
from nli.corpus.records import id_text, language_code
from nli.errors import InputError
from nli.inference.explain.explanation import Explanation
from nli.inference.source import Pair
from nli.store.folder_model import Model, Rows

CHARACTERS_AT_ONCE = 60_000
PAIRS_AT_ONCE = 500


@dataclass(frozen=True)
class Prediction:
    label: str
    probabilities: dict[str, float]
    translation: dict[str, str | None] = field(default_factory=dict)
    not_english: bool = False  # the pair looks foreign and was read as English, so do not trust it


class Stream:
    def __init__(
        self,
        model: Model,
        language: str | None = None,
        translator: str | None = None,
        workers: int | None = None,
        default_workers: int = 1,
    ) -> None:
        self.model, self.translator = model, None
        self.language = language and language_code(language)
        if translator and self.language in (None, "en"):
            raise InputError("A translator needs the pairs' language. Give it with --language.")
        if workers is not None and workers < 1:
            raise InputError(f"workers is {workers}. It must be at least 1.")
        model.load()
        if self.language and self.language != "en":
            from nli.text.translation.pairs import PairTranslator

            self.translator = PairTranslator(self.language, translator, model.device)
        self.workers = workers or default_workers
        if self.translator or not model.can_fork:
            self.workers = 1
            if workers and workers > 1:
                say("A transformer uses all the cores from one process, so no workers are started.")

    def predictions(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, Prediction]]:
        found = in_order(self.model.probabilities, self._english(pairs), self.workers)
        for (part, translations), shares in found:
            for pair, own, english in zip(part, shares.tolist(), translations, strict=True):
                yield pair, Prediction(*answer(self.model.labels, own), english, pair.not_english)

    def with_progress(self, pairs: Iterable[Pair], total: int) -> Iterator[tuple[Pair, Prediction]]:
        return iter(progress_bar("Predicting", iterable=self.predictions(pairs), total=total))

    def explanations(self, pairs: Iterable[Pair]) -> Iterator[Explanation]:
        self.model.check_explainable()
        for (part, translations), rows in self._english(pairs):
            for pair, found in zip(part, self.model.explain(rows, translations), strict=True):
                pair_id = pair.record and id_text(pair.record.fields.get("pair_id"))
                yield replace(found, pair_id=pair_id, not_english=pair.not_english)

    def _english(self, pairs: Iterable[Pair]) -> Iterator[tuple[tuple[list[Pair], Rows], Rows]]:
        """Each part's pairs and their translations, and the rows that the model reads."""
        for part in _parts(pairs):
            rows = [passages(pair._asdict(), pair.place) for pair in part]
            translations: Rows = [{} for _ in part]
            if self.translator:
                translations = self.translator.translate(rows)
                rows = list(map(passages, translations, (pair.place for pair in part)))
            placed = [row | {"place": pair.place} for row, pair in zip(rows, part, strict=True)]
            yield (part, translations), placed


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
