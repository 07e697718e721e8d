"""Running a loaded model on any number of pairs, a bounded part at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from nli.core.pool import in_order
from nli.core.progress import progress_bar, say
from nli.corpus.labels import best_label_and_probabilities
from nli.corpus.records import id_text, language_code
from nli.errors import InputError
from nli.inference.explain.explanation import Explanation, explain
from nli.inference.source import InputPair, input_pair
from nli.store.model import Model
from nli.text.encode_pairs import TextPair

# A part ends when it reaches either limit.
CHARACTERS_AT_ONCE = 60_000
PAIRS_AT_ONCE = 500

Translation = dict[str, Any]


@dataclass(frozen=True)
class Prediction:
    """A model's answer to one pair.

    Attributes:
        label: The most probable label.
        probabilities: The probability of each label.
        translation: If the pair was translated, its English `premise` and `hypothesis`, and any
            `fault` that was found in the translation. Otherwise it is empty.
        not_english: Whether the pair does not look like English, but was not translated. If so, do
            not trust the answer.
    """

    label: str
    probabilities: dict[str, float]
    translation: dict[str, str | None] = field(default_factory=dict)
    not_english: bool = False


class Runner:
    """Loads a model, and any translator, and answers pairs with them in order.

    Args:
        model: The model to run.
        language: The language of the pairs, if the user named one. Pairs that are not in English
            are translated first.
        translator: The name or folder of a Hugging Face translation model, in place of the default.
        workers: The number of processes that the user asked for.
        default_workers: The number of processes to use if the user did not say.
    """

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
            from nli.text.translation.pairs import PairTranslator  # It imports torch.

            self.translator = PairTranslator(self.language, translator, model.asked_device)
        self.workers = workers or default_workers
        if self.translator or not model.can_fork:
            self.workers = 1
            if workers and workers > 1:
                say("A transformer uses all the cores from one process, so no workers are started.")

    def predictions(self, pairs: Iterable[InputPair]) -> Iterator[tuple[InputPair, Prediction]]:
        """Yield each of `pairs` with its prediction."""
        labels = self.model.labels
        results = in_order(self.model.probabilities, self._english_parts(pairs), self.workers)
        for (part, translations), probabilities in results:
            rows = zip(part, probabilities.tolist(), translations, strict=True)
            for pair, row, translation in rows:
                yield (
                    pair,
                    Prediction(
                        *best_label_and_probabilities(labels, row), translation, pair.not_english
                    ),
                )

    def with_progress(
        self, pairs: Iterable[InputPair], total: int
    ) -> Iterator[tuple[InputPair, Prediction]]:
        """Like `predictions`, with a progress bar that expects `total` of `pairs`."""
        return iter(progress_bar("Predicting", iterable=self.predictions(pairs), total=total))

    def explanations(self, pairs: Iterable[InputPair]) -> Iterator[Explanation]:
        """Yield the explanation of each of `pairs`."""
        self.model.check_explainable()
        for (part, translations), texts in self._english_parts(pairs):
            explained = zip(part, translations, explain(self.model, texts), strict=True)
            for pair, translation, explanation in explained:
                yield replace(
                    explanation,
                    translation=translation,
                    pair_id=id_text(pair.fields.get("pair_id")),
                    not_english=pair.not_english,
                )

    def _english_parts(
        self, pairs: Iterable[InputPair]
    ) -> Iterator[tuple[tuple[list[InputPair], list[Translation]], list[TextPair]]]:
        """Yield (context, payload) for each part. Only the payload is sent to a worker.

        The context is the part's pairs and their translations. The payload is the English text that
        the model reads.
        """
        for part in _parts(pairs):
            english = part
            translations: list[Translation] = [{} for _ in part]
            if self.translator:
                translations = self.translator.translate([pair._asdict() for pair in part])
                english = [
                    input_pair(translation["premise"], translation["hypothesis"], pair.place)
                    for translation, pair in zip(translations, part, strict=True)
                ]
            texts = [TextPair(pair.premise, pair.hypothesis, pair.place) for pair in english]
            yield (part, translations), texts


def _parts(pairs: Iterable[InputPair]) -> Iterator[list[InputPair]]:
    part, characters = [], 0
    for pair in pairs:
        part.append(pair)
        characters += len(pair.premise) + len(pair.hypothesis)
        if len(part) == PAIRS_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
            yield part
            part, characters = [], 0
    if part:
        yield part
