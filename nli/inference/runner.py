"""Running a loaded model on any number of pairs, a bounded part at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from nli.core.pool import in_order
from nli.core.progress import progress_bar, say
from nli.corpus.labels import best_label_and_probabilities
from nli.corpus.records import id_text, language_code
from nli.errors import InputError
from nli.inference.evidence import Case, Evidence, Indexes
from nli.inference.explain.explanation import Explanation, explain
from nli.inference.long_premises import answer, in_given_text, judge_cases, reading_of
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
        evidence: If the premise was too long to read whole, the sentences of it that the
            hypothesis was judged against. Otherwise it is empty.
    """

    label: str
    probabilities: dict[str, float]
    translation: dict[str, str | None] = field(default_factory=dict)
    not_english: bool = False
    evidence: list[Evidence] = field(default_factory=list)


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
        self.model, self.translator, self.indexes = model, None, Indexes()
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
        results = in_order(partial(answer, self.model), self._english_parts(pairs), self.workers)
        for (part, translations), (probabilities, outcomes) in results:
            for row, (pair, translation) in enumerate(zip(part, translations, strict=True)):
                evidence = []
                if row in outcomes:
                    given = (translation or pair.fields)["premise"]
                    evidence = in_given_text(outcomes[row].evidence, given)
                best = best_label_and_probabilities(labels, probabilities[row])
                yield pair, Prediction(*best, translation, pair.not_english, evidence)

    def with_progress(
        self, pairs: Iterable[InputPair], total: int
    ) -> Iterator[tuple[InputPair, Prediction]]:
        """Like `predictions`, with a progress bar that expects `total` of `pairs`."""
        return iter(progress_bar("Predicting", iterable=self.predictions(pairs), total=total))

    def explanations(self, pairs: Iterable[InputPair]) -> Iterator[Explanation]:
        """Yield the explanation of each of `pairs`. A long premise gives way to its evidence."""
        self.model.check_explainable()
        for (part, translations), readings in self._english_parts(pairs):
            outcomes = judge_cases(self.model, readings)
            texts = [
                each if isinstance(each, TextPair) else outcomes[row].pair
                for row, each in enumerate(readings)
            ]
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
    ) -> Iterator[tuple[tuple[list[InputPair], list[Translation]], list[TextPair | Case]]]:
        """Yield (context, payload) for each part. Only the payload is sent to a worker.

        The context is the part's pairs and their translations. The payload is the English text that
        the model reads, with its choices of evidence in place of each long premise.
        """
        for part in _parts(pairs):
            english = part
            translations: list[Translation] = [{} for _ in part]
            if self.translator:
                translations = self.translator.translate([pair._asdict() for pair in part])
                english = [
                    input_pair(
                        translation["premise"], translation["hypothesis"], pair.place, self.model
                    )
                    for translation, pair in zip(translations, part, strict=True)
                ]
            texts = (TextPair(pair.premise, pair.hypothesis, pair.place) for pair in english)
            readings = [reading_of(text, self.model, self.indexes) for text in texts]
            yield (part, translations), readings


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
