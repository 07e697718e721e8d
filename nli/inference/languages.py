"""Whether a model can read the language of the pairs that it is given."""

from collections.abc import Mapping
from typing import Any

from nli.corpus.language import MOST_FOREIGN, is_foreign
from nli.corpus.records import Record, language_code, language_conflict
from nli.errors import InputError
from nli.store.folder_model import Model

TRANSLATE = "give the language with --language, such as --language de, to have the text translated"


class LanguageCheck:
    """Collects the signs of another language in the pairs of one file, list or request.

    `language` is the one that the user named, if any. Pairs that are named as English are never
    refused for how they look, since the detector can be wrong about names and very short texts.
    """

    def __init__(self, language: str | None) -> None:
        self.language = language and language_code(language)
        self.size, self.first_foreign = 0, ""
        self.conflict: str | None = None  # from the first row whose own column names another
        self.foreign: set[int] = set()  # the pairs that do not look like English, counted from 0
        self.flagged: set[int] = set()  # those of them that a model will read as English

    def add(self, record: Record, texts: Mapping[str, Any]) -> None:
        """Look at the next pair. `texts` has its cleaned premise and hypothesis."""
        read_as = self.language or "en"
        self.conflict = self.conflict or language_conflict(record, read_as)
        if read_as == "en" and is_foreign(texts["premise"], texts["hypothesis"]):
            self.foreign.add(self.size)
            self.first_foreign = self.first_foreign or record.place
        self.size += 1

    def judge(self, model: Model) -> str | None:
        """Refuse pairs that the model cannot read. Return any note that the user should see."""
        reads_as_written = not (model.english_only or self.language)
        if self.conflict and not reads_as_written:
            raise InputError(self.conflict)
        if not self.foreign:
            return None
        found = f"{self.first_foreign} does not look like English"
        if others := len(self.foreign) - 1:
            found += f", and nor do {others:,} more of the {self.size:,} pairs"
        if reads_as_written:
            return f"{found}. If {model.name} reads only English, {TRANSLATE}."
        if len(self.foreign) > MOST_FOREIGN * self.size and not self.language:
            raise InputError(
                f"{found}. {model.name} reads only English, so {TRANSLATE}. "
                "If the text is English, give --language en."
            )
        self.flagged = self.foreign
        return f"{found}. The answers to such pairs are marked not_english, and cannot be trusted."
