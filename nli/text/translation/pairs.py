"""Translating a user's premises and hypotheses into English before a prediction."""

from collections.abc import Sequence
from typing import Any

from nli.core.device import best_device
from nli.corpus.columns import PASSAGE_FIELDS
from nli.corpus.settings import XnliSettings
from nli.text.translation.memory import distinct_sentences, translate_texts
from nli.text.translation.translator import EMPTY_PLACEHOLDER, Translator


class PairTranslator:
    """A translator of premise and hypothesis pairs from one language. It stores nothing on disk.

    Args:
        language: The two-letter code of the pairs' language.
        name: The translation model's folder or name on the hub, or None for the default model.
        device: The device that the translation model runs on, or None for the best one.
    """

    def __init__(self, language: str, name: str | None, device: str | None) -> None:
        self.language = language
        self.translator = Translator(name or XnliSettings().translator, device=best_device(device))

    def translate(self, pairs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Translate `pairs`, each of which has the keys `premise` and `hypothesis`.

        Returns:
            For each pair, its `premise` and `hypothesis` in English, and `fault`. That is a reason
            to distrust either translation, such as "empty" or "cut off", or None.
        """
        texts = [pair[side] for pair in pairs for side in PASSAGE_FIELDS]
        self.translator.check(self.language, distinct_sentences(texts))
        translations = translate_texts(texts, self.language, self.translator)

        def in_english(pair: dict[str, Any]) -> dict[str, Any]:
            premise, hypothesis = translations[pair["premise"]], translations[pair["hypothesis"]]
            return {
                "premise": premise.text or EMPTY_PLACEHOLDER,
                "hypothesis": hypothesis.text or EMPTY_PLACEHOLDER,
                "fault": premise.fault or hypothesis.fault,
            }

        return [in_english(pair) for pair in pairs]
