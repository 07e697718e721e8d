"""A user's pairs, put into English."""

from collections.abc import Sequence
from typing import Any

import torch

from nli.corpus.columns import SIDES
from nli.corpus.settings import XnliSettings
from nli.text.translation.memory import distinct_sentences, translate_texts
from nli.text.translation.translator import NOTHING, Translator


class PairTranslator:
    def __init__(self, language: str, name: str | None, device: torch.device) -> None:
        self.language = language
        self.translator = Translator(name or XnliSettings().translator, device=device)

    def translate(self, pairs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Each pair's premise and hypothesis, and a `fault` if either has one."""
        texts = [pair[side] for pair in pairs for side in SIDES]
        self.translator.check(self.language, distinct_sentences(texts))
        found = translate_texts(texts, self.language, self.translator)

        def english(pair: dict[str, Any]) -> dict[str, Any]:
            both = {side: found[pair[side]] for side in SIDES}
            faults = (each.fault for each in both.values())
            texts = {side: each.text or NOTHING for side, each in both.items()}
            return texts | {"fault": next(filter(None, faults), None)}

        return list(map(english, pairs))
