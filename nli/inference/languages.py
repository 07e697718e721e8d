"""Checking that a model can read the language of the pairs that it is given."""

from nli.corpus.language import MAX_FOREIGN_FRACTION, is_foreign
from nli.corpus.records import Record, language_code, language_conflict
from nli.errors import InputError
from nli.store.model import Model

TRANSLATE = "give the language with --language, such as --language de, to have the text translated"
TRANSLATE_FIRST = "translate the text first, or choose a multilingual classifier with --model"
CHARACTERS_EXAMINED = 20_000  # The language of a longer text is judged by its beginning.


class LanguageCheck:
    """Collects the signs of another language in the pairs of one file, list or request.

    Args:
        language: The language that the user named, if any. If the user named English, no pair is
            refused for looking foreign, since the detector can be wrong about names and about very
            short texts.
        documents: Whether the rows are documents and claims, which are never translated.

    Attributes:
        not_english: The indices of the pairs that do not look like English, but that the model will
            read as English. `check_readable_by` fills this set.
    """

    def __init__(self, language: str | None, documents: bool = False) -> None:
        self.language = language and language_code(language)
        self._advice = TRANSLATE_FIRST if documents else TRANSLATE
        if documents and self.language not in (None, "en"):
            raise InputError(
                "Documents and claims are not translated, since the offsets refer to them as "
                "given. Leave out --language, and translate them first or use a multilingual model."
            )
        self.not_english: set[int] = set()
        self._pair_count = 0
        self._foreign: set[int] = set()
        self._first_foreign_place = ""
        # The message about the first row whose `language` column names another language.
        self._conflict: str | None = None

    def add(self, record: Record, premise: str, hypothesis: str) -> None:
        """Look at the next row, `record`, and at its cleaned `premise` and `hypothesis`."""
        read_as = self.language or "en"
        self._conflict = self._conflict or language_conflict(record, read_as)
        if read_as == "en" and is_foreign(premise[:CHARACTERS_EXAMINED], hypothesis):
            self._foreign.add(self._pair_count)
            self._first_foreign_place = self._first_foreign_place or record.place
        self._pair_count += 1

    def check_readable_by(self, model: Model) -> str | None:
        """Refuse the pairs if `model` cannot read them, or return a note for the user, if any."""
        reads_any_language = not (model.english_only or self.language)
        if self._conflict and not reads_any_language:
            raise InputError(self._conflict)
        if not self._foreign:
            return None
        finding = f"{self._first_foreign_place} does not look like English"
        if others := len(self._foreign) - 1:
            finding += f", and nor do {others:,} more of the {self._pair_count:,} pairs"
        if reads_any_language:
            return f"{finding}. If {model.name} reads only English, {self._advice}."
        if len(self._foreign) > MAX_FOREIGN_FRACTION * self._pair_count and not self.language:
            raise InputError(
                f"{finding}. {model.name} reads only English, so {self._advice}. "
                "If the text is English, give --language en."
            )
        self.not_english = self._foreign
        return (
            f"{finding}. The answers to such pairs are marked not_english, and cannot be trusted."
        )
