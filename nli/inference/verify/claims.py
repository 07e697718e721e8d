"""Reading and checking claims with their sources, from text files, from rows or from a program."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nli.core.progress import say
from nli.corpus.documents import checked_claim, checked_sources
from nli.corpus.limits import CHARACTERS_FOR_A_WORD, MAX_SOURCE_WORDS
from nli.corpus.records import Record, is_list
from nli.errors import InputError
from nli.formats.read import DAMAGED_FILE_ERRORS
from nli.formats.rows import Row, damaged_file_error, read_lines
from nli.inference.content import open_content
from nli.inference.languages import LanguageCheck
from nli.inference.source import InputPair
from nli.inference.verify.result import Claim
from nli.store.model import Model

Document = str | Sequence[str] | Mapping[str, str]  # One source, several, or several by name.
MAX_FILE_BYTES = 4 * CHARACTERS_FOR_A_WORD * MAX_SOURCE_WORDS  # A character has at most 4 bytes.
NOT_TEXT = ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".xlsx", ".epub"


def checked_claims(
    given: Sequence[tuple[Any, Any, str]], model: Model, language: str | None
) -> list[Claim]:
    """Check claims that come from no table, and that `model` can read them.

    Args:
        given: For each claim, its `Document`, its text, and its place for error messages.
        model: The model that will verify them.
        language: The language that the user named, if any.
    """
    languages, claims = LanguageCheck(language, documents=True), []
    for document, text, place in given:
        if not isinstance(document, Mapping):
            document = dict(enumerate(document if is_list(document) else [document]))
        sources = checked_sources(list(document.values()), place)
        claim = Claim(checked_claim(text, place), dict(zip(document, sources, strict=True)), place)
        languages.add(Record(place, Row(0, (), ()), {}), " ".join(sources), claim.text)
        claims.append(claim)
    if note := languages.check_readable_by(model):
        say(note)
    return claims


def claim_in(row: InputPair) -> Claim:
    """Return the claim in a `row` of documents and claims, which has been checked."""
    return Claim(row.hypothesis, dict(enumerate(row.fields["sources"])), row.place)


def read_text(file: Path, encoding: str) -> str:
    """Return the text of `file`, or of standard input for "-", with its own line endings.

    Args:
        file: A text or Markdown file, or a pipe.
        encoding: The name of its encoding. A byte order mark is no part of the text.
    """
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name the files in it, as in {file / '*.md'}.")
    if file.suffix.lower() in NOT_TEXT:
        raise InputError(f"{file} is not plain text. Convert it to text or Markdown first.")
    with open_content(file, advice="For a claim's own text, use --claim.") as path:
        assert isinstance(path, Path)
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_SOURCE_WORDS:,} words. Divide it into parts."
            )
        try:
            text = "".join(read_lines(path, encoding))
        except DAMAGED_FILE_ERRORS as error:
            raise damaged_file_error(path, error) from None
        if "\0" in text:
            raise InputError(
                f"{path} does not look like text. Save it as UTF-8, or give --encoding utf-16."
            )
    return text
