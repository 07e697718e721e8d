"""The one reader of files of pairs, for training, evaluation and prediction."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from nli.corpus.columns import PASSAGE_NAMES, SIDES, Columns, Found
from nli.corpus.labels import plain
from nli.errors import InputError
from nli.formats.memory import Table
from nli.formats.read import read_table_rows
from nli.formats.rows import File, Row, is_blank, unescape_formulas

USUAL = Columns()
# By XNLI's code, which is also M2M100's: the name, and NLLB's code.
LANGUAGES = {
    "en": ("English", "eng_Latn"),
    "fr": ("French", "fra_Latn"),
    "es": ("Spanish", "spa_Latn"),
    "de": ("German", "deu_Latn"),
    "el": ("Greek", "ell_Grek"),
    "bg": ("Bulgarian", "bul_Cyrl"),
    "ru": ("Russian", "rus_Cyrl"),
    "tr": ("Turkish", "tur_Latn"),
    "ar": ("Arabic", "arb_Arab"),
    "vi": ("Vietnamese", "vie_Latn"),
    "th": ("Thai", "tha_Thai"),
    "zh": ("Chinese", "zho_Hans"),
    "hi": ("Hindi", "hin_Deva"),
    "sw": ("Swahili", "swh_Latn"),
    "ur": ("Urdu", "urd_Arab"),
}


class Record(NamedTuple):
    place: str  # for messages
    row: Row
    fields: dict[str, Any]  # under our own names, with the file's `label_names` if it has any


def read_records(file: File | Table, columns: Columns = USUAL) -> Iterator[Record]:
    header: Sequence[str] | None = None
    paths = [name for name in columns.own.values() if "." in name]
    in_memory = isinstance(file, Table)  # whose every row gets an answer
    for row in file.rows if isinstance(file, Table) else read_table_rows(file, columns):
        place = f"{file}, row {row.number}"
        row = _without_annotators(row)
        whole = _with_nested(row, paths) if paths else row
        if whole.header != header:
            found = columns.checked(whole.header, whole.values, place if header else str(file))
            header, needed = whole.header, max(found.at[name] for name in columns.required) + 1
            titles = PASSAGE_NAMES | set(map(plain, header)) - {""}
        if (column := found.at.get("pair_id", len(whole.values))) < len(whole.values):
            place = with_id(place, whole.values[column])
        if len(whole.values) < needed or not is_blank(row.values[len(row.header) :]):
            raise InputError(
                f"{place}: {len(row.values)} fields under a header of {len(row.header)}. "
                "Fill in the row, or quote text that holds the separator."
            )
        if found.predictions and row.delimited:
            row = whole = unescape_formulas(row)
        if in_memory or not _repeats_header(whole, found, titles, place):
            yield Record(place, row, _fields(whole, found, place))


def id_text(pair_id: Any) -> str | None:
    """A row's id as text, or None if it has none."""
    return None if is_blank([pair_id]) else str(pair_id).strip()


def with_id(place: str, pair_id: Any) -> str:
    """A row's place for a message, with its id if it has one."""
    text = id_text(pair_id)
    return f"{place} (id {text[:40]!r})" if text else place


def language_code(language: str) -> str:
    if (code := language.strip().lower()) not in LANGUAGES:
        raise InputError(f"The language is {language!r}. Use one of: {', '.join(LANGUAGES)}.")
    return code


def language_conflict(record: Record, language: str = "en") -> str | None:
    """An error message, if a row says that it is in another language than it is read as."""
    said = record.fields.get("language")
    if isinstance(said, str) and (code := re.split("[-_ ]", said.strip().lower())[0]):
        name, longer = LANGUAGES[language]
        if code not in (language, name.lower(), longer[:3], "na", "n/a"):
            return (
                f"{record.place}: the language is {said[:20]!r}, and the pairs are read as {name}. "
                "Keep one language in a file, and give it with --language; training takes English "
                "only. If the column is not the text's language, rename it."
            )
    return None


def _without_annotators(row: Row) -> Row:
    """GLUE's SNLI rows have up to five annotators' labels under one heading, then the gold one."""
    width = len(row.header)
    if len(row.values) > width and list(map(plain, row.header[-2:])) == ["label1", "goldlabel"]:
        return row._replace(values=[*row.values[: width - 1], row.values[-1]])
    return row


def _with_nested(row: Row, paths: list[str]) -> Row:
    """A name such as example.premise reaches into a column of objects."""

    def inside(value: Any, key: str) -> Any:
        return value.get(key) if isinstance(value, dict) else None

    named = dict(zip(row.header, row.values, strict=False))
    nested = {path: reduce(inside, path.split("."), named) for path in paths}
    nested = {path: value for path, value in nested.items() if value is not None}
    return row._replace(header=[*nested, *row.header], values=[*nested.values(), *row.values])


def _repeats_header(row: Row, found: Found, titles: set[str], place: str) -> bool:
    """As in files that were joined end to end."""
    columns = [found.at[side] for side in SIDES]
    cells = [row.values[k] for k in columns]
    if not all(isinstance(x, str) and len(x) < 60 and plain(x) in titles for x in cells):
        return False
    if all(
        plain(row.values[k]) == plain(row.header[k]) or row.header[k].isdigit() for k in columns
    ):
        return True
    if len(set(map(plain, cells))) == 1:
        return False
    raise InputError(f"{place}: a second header, in another order. Give each part its own file.")


def _joined(passage: Any) -> Any:
    """A passage may be a list of sentences, as the evidence is in fact-checking corpora."""
    is_list = isinstance(passage, list | tuple) or getattr(passage, "ndim", 0) == 1
    return " ".join(passage) if is_list and all(isinstance(x, str) for x in passage) else passage


def _fields(row: Row, found: Found, place: str) -> dict[str, Any]:
    values = [*row.values, *[None] * (len(row.header) - len(row.values))]
    for one, other in found.twins:
        if str(values[one]).split() != str(values[other]).split():
            raise InputError(
                f"{place}: {row.header[one]!r} and {row.header[other]!r} differ, and either could "
                "be the passage. Choose with --column premise=... --column hypothesis=..., or in "
                "data.columns."
            )
    fields = {name: values[k] for name, k in found.at.items()}
    for side in SIDES:
        fields[side] = _joined(fields[side])
    if "label" in fields and (names := row.classes.get(row.header[found.at["label"]])):
        fields["label_names"] = names
    return fields
