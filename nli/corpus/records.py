"""Reads a file or an in-memory table of pairs as records, for training, evaluation and prediction.

A record is a row together with its fields: the values of the columns that this package
understands, under fixed names such as `premise` and `label`. Records are not cleaned here; see
`nli.corpus.cleaning`. This module also checks a row's language column, if it has one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nli.corpus.columns import ALL_PASSAGE_NAMES, PASSAGE_FIELDS, ColumnPositions, Columns
from nli.corpus.labels import normalize_name
from nli.errors import InputError
from nli.formats.memory import MemoryTable
from nli.formats.read import read_table_rows
from nli.formats.rows import File, Row, is_blank, unescape_formulas

DEFAULT_COLUMNS = Columns()  # Expects labelled pairs under the usual column names, in UTF-8.
MAX_COLUMN_NAME_LENGTH = 59  # A longer cell is never taken for part of a repeated header.
# The languages of the XNLI corpus. Each key is XNLI's code, which the translation model M2M100
# uses too. Each value is the language's English name, and its code in the translation model NLLB.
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
    """One row of pairs whose columns have been identified.

    Attributes:
        place: Where the row is, for error messages, such as `train.csv, row 3 (id 'a17')`.
        row: The row with all its columns, under the file's own names.
        fields: The row's values under the field names that `nli.corpus.columns` lists. If the file
            names its numeric labels, the list of names is under `label_names`. If the premise is a
            list of texts, it is joined, and the list is under `sources`.
    """

    place: str
    row: Row
    fields: dict[str, Any]


def read_records(file: File | MemoryTable, columns: Columns = DEFAULT_COLUMNS) -> Iterator[Record]:
    """Yield a record for each row of a file or an in-memory table.

    In a file, blank rows and repetitions of the header are skipped. In an in-memory table no row
    is skipped, because the caller expects one result for each.

    Args:
        file: The file or table to read.
        columns: The fields that are required, and any column names that the user gave.

    Raises:
        InputError: If a required column is missing, or a row does not fit the header.
    """
    in_memory, file_name = isinstance(file, MemoryTable), str(file)
    rows = file.rows if isinstance(file, MemoryTable) else read_table_rows(file, columns)
    nested_paths = [name for name in columns.custom_names.values() if "." in name]
    header: Sequence[str] | None = None
    for row in rows:
        place = f"{file_name}, row {row.number}"
        has_surplus_cells = len(row.values) > len(row.header)
        if has_surplus_cells:
            row = _drop_annotator_labels(row)
        expanded = _add_nested_columns(row, nested_paths) if nested_paths else row
        values = expanded.values
        if expanded.header != header:  # The first row, or a JSON object with different keys.
            positions = columns.find_required(
                expanded.header, values, place if header else file_name
            )
            header, id_position = expanded.header, positions.by_field.get("pair_id")
            min_cells = max(positions.by_field[name] for name in columns.required) + 1
            header_words = (ALL_PASSAGE_NAMES | set(map(normalize_name, header))) - {""}
        if id_position is not None and id_position < len(values):
            place = with_id(place, values[id_position])
        if len(values) < min_cells or (
            has_surplus_cells and not is_blank(row.values[len(row.header) :])
        ):
            raise InputError(
                f"{place}: {len(row.values)} fields under a header of {len(row.header)} columns. "
                "Add the missing cells, or put quotation marks around text that contains the "
                "separator."
            )
        if positions.predictions and row.delimited:  # This CSV file was written by `nli predict`.
            row = expanded = unescape_formulas(row)
        if in_memory or not _is_repeated_header(expanded, positions, header_words, place):
            yield Record(place, row, _extract_fields(expanded, positions, place))


def id_text(pair_id: Any) -> str | None:
    """Return `pair_id` as text without surrounding spaces, or None if it is missing or blank."""
    return None if pair_id is None else str(pair_id).strip() or None


def with_id(place: str, pair_id: Any) -> str:
    """Append `pair_id` to `place`, a row's location in a message, unless the id is blank."""
    text = id_text(pair_id)
    return f"{place} (id {text[:40]!r})" if text else place


def language_code(language: str) -> str:
    """Return `language` as a key of `LANGUAGES`, or raise `InputError` if it is not one."""
    if (code := language.strip().lower()) not in LANGUAGES:
        raise InputError(f"The language is {language!r}. Use one of: {', '.join(LANGUAGES)}.")
    return code


def language_conflict(record: Record, language: str = "en") -> str | None:
    """Return an error message if a row's language column names an unexpected language.

    Args:
        record: The row to check. Its column may hold a code or a name, such as `en`, `en-GB`,
            `eng` or `English`.
        language: The code of the language in which the pairs are being read.

    Returns:
        The message, or None if the row agrees or states no language.
    """
    stated = record.fields.get("language")
    if not isinstance(stated, str):
        return None
    stated_code = re.split("[-_ ]", stated.strip().lower())[0]
    name, nllb_code = LANGUAGES[language]
    if stated_code in (language, name.lower(), nllb_code[:3], "", "na", "n/a"):
        return None
    return (
        f"{record.place}: the language is {stated[:20]!r}, and the pairs are read as {name}. "
        "Keep one language in a file, and give it with --language; training takes English "
        "only. If the column does not give the language of the text, rename it."
    )


def _drop_annotator_labels(row: Row) -> Row:
    """Shorten an overlong row from the GLUE benchmark's copy of SNLI to the width of its header.

    That file has up to five annotators' labels under the single heading `label1`, followed by the
    gold label. Rows of other files are returned unchanged.
    """
    if list(map(normalize_name, row.header[-2:])) != ["label1", "goldlabel"]:
        return row
    return row._replace(values=[*row.values[: len(row.header) - 1], row.values[-1]])


def _add_nested_columns(row: Row, paths: list[str]) -> Row:
    """Add a column for each dotted path, such as `example.premise`, that leads to a value."""
    cells = dict(zip(row.header, row.values, strict=False))
    nested = {}
    for path in paths:
        value: Any = cells
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            nested[path] = value
    return row._replace(header=[*nested, *row.header], values=[*nested.values(), *row.values])


def _is_repeated_header(
    row: Row, positions: ColumnPositions, header_words: set[str], place: str
) -> bool:
    """Return whether a row repeats the header, as happens when files are concatenated.

    Args:
        row: The row to check.
        positions: Where the premise and the hypothesis are.
        header_words: The normalised column names that a header could have.
        place: The row's location, for the error message.

    Raises:
        InputError: If the row is a header whose columns are in a different order.
    """
    for side in PASSAGE_FIELDS:
        cell = row.values[positions.by_field[side]]
        if not isinstance(cell, str) or len(cell) > MAX_COLUMN_NAME_LENGTH:
            return False
        if normalize_name(cell) not in header_words:
            return False
    cells = [normalize_name(row.values[positions.by_field[side]]) for side in PASSAGE_FIELDS]
    names = [row.header[positions.by_field[side]] for side in PASSAGE_FIELDS]
    # Columns that are given by number have no names with which the cells could disagree.
    if all(
        cell == normalize_name(name) or name.isdigit()
        for cell, name in zip(cells, names, strict=True)
    ):
        return True
    if cells[0] == cells[1]:  # A header would not repeat a name, so this is a real pair.
        return False
    raise InputError(
        f"{place}: a second header starts here, with the columns in another order. "
        "Save each part as a file of its own."
    )


def _extract_fields(row: Row, positions: ColumnPositions, place: str) -> dict[str, Any]:
    """Return a row's values by field name, as `Record.fields` describes them."""
    values = row.values
    if len(values) < len(row.header):
        values = [*values, *[None] * (len(row.header) - len(values))]
    for chosen, alternative in positions.ambiguous:
        if str(values[chosen]).split() != str(values[alternative]).split():
            raise InputError(
                f"{place}: {row.header[chosen]!r} and {row.header[alternative]!r} differ, and "
                "either could be the column to read. Choose with --column premise=... --column "
                "hypothesis=..., or in data.columns."
            )
    fields = {name: values[position] for name, position in positions.by_field.items()}
    for side in PASSAGE_FIELDS:
        if not isinstance(fields[side], str) and _is_list_of_texts(fields[side]):
            if side == "premise":
                fields["sources"] = list(fields[side])
            fields[side] = " ".join(fields[side])
    if row.classes and "label" in fields:
        label_column = row.header[positions.by_field["label"]]
        if class_names := row.classes.get(label_column):
            fields["label_names"] = class_names
    return fields


def is_list(value: Any) -> bool:
    """Return whether `value` is a list, a tuple or an array with one dimension."""
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def _is_list_of_texts(passage: Any) -> bool:
    """Fact-checking corpora and search systems give their evidence as a list of texts."""
    return is_list(passage) and all(isinstance(sentence, str) for sentence in passage)
