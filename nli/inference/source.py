"""Reading the pairs that a user gives, from a file, from a table in memory, or as one pair."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from nli.core.progress import say
from nli.corpus.cleaning import clean_pair
from nli.corpus.columns import DOCUMENT_FIELDS, LABELLED_FIELDS, PASSAGE_FIELDS, Columns
from nli.corpus.documents import checked_claim, checked_sources
from nli.corpus.labelling import LabelReader
from nli.corpus.labels import LABELS, merge_label_maps, normalize_name
from nli.corpus.limits import is_long
from nli.corpus.records import Record, language_code, read_records
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.formats.memory import MemoryTable
from nli.formats.rows import UNPAIRED_SURROGATE, Row, is_blank
from nli.formats.write import kind_of
from nli.inference.languages import LanguageCheck
from nli.inference.spool import Spool
from nli.store.model import Model

Content = Path | MemoryTable | tuple[str, str]
GoldLabels = Literal["unread", "optional", "required"]


class InputPair(NamedTuple):
    """A pair that has been cleaned and checked, with the row that it came from.

    Attributes:
        premise: The cleaned premise.
        hypothesis: The cleaned hypothesis.
        place: Where the pair came from, for error messages, such as "pairs.csv, row 3".
        row: The number of its row, or 0 if it is from no file or table.
        fields: The row's values as they were given, under our names, such as "pair_id".
        values: All the row's values, under the user's own column names.
        gold_label: The row's label, if it has one and labels were read.
        not_english: Whether the pair does not look like English, but will not be translated.
    """

    premise: str
    hypothesis: str
    place: str
    row: int = 0
    fields: Mapping[str, Any] = {}
    values: Mapping[str, Any] = {}
    gold_label: str | None = None
    not_english: bool = False


def input_pair(premise: Any, hypothesis: Any, place: str, model: Model) -> InputPair:
    """Clean and check a pair from no file, for `model` to read. Errors begin with `place`."""
    fields = {"premise": premise, "hypothesis": hypothesis}
    return InputPair(*clean_pair(fields, place, model.whole_premise_words), place, fields=fields)


class ReadOptions(NamedTuple):
    """How to read some pairs. An omitted option is taken from the model's training corpus.

    Attributes:
        columns: The user's name or number for each of our columns, such as {"premise": "text"}.
        labels: The labels that 0, 1 and so on stand for.
        encoding: The encoding of a text file.
        language: The language of the pairs.
        label_map: What the pairs' own label words mean.
    """

    columns: Mapping[str, str] = {}
    labels: str | list[str] | None = None
    encoding: str = "utf-8"
    language: str | None = None
    label_map: Mapping[Any, Any] = {}


class PairSource:
    """All the pairs of one input, which can be gone through any number of times.

    Every row is read and checked here, once, so that a bad row is refused before there is any
    output or long work. The rows of a large file wait in a temporary file, and not in memory.

    Args:
        content: A file, a table in memory, or one premise and hypothesis.
        model: The model that will read the pairs. It gives the defaults for `options`.
        options: How to read the pairs, such as their column names and text encoding.
        gold: Whether the pairs' labels are left unread, read if they are there, or required.
        documents: Whether the rows are documents and claims to verify. With None, their columns'
            names decide. Such a row's premise and hypothesis are not cleaned, and its field
            `sources` lists the texts of its document.

    Attributes:
        has_documents: Whether the rows are documents and claims.
        has_long_premises: Whether the model may judge any pair through its evidence.
        size: The number of pairs.
        labelled_size: The number of pairs that have a gold label.
        column_kinds: For each of the user's columns, the kinds of value that it holds.
        meanings: For each label as it is written, the label that it stands for.
        language_check: Which pairs do not look like English.
    """

    def __init__(
        self,
        content: Content,
        model: Model,
        options: ReadOptions,
        gold: GoldLabels = "unread",
        documents: bool | None = False,
    ) -> None:
        settings = _checked(options)
        if documents is None and not options.columns.keys().isdisjoint(DOCUMENT_FIELDS):
            documents = True
        required = LABELLED_FIELDS if gold == "required" else PASSAGE_FIELDS
        self.content, self.size, self.labelled_size = content, 0, 0
        self.columns = Columns(
            required, settings.columns.given, model.columns, options.encoding, bool(documents)
        )
        records = iter(self._records())
        first = next(records, None)
        if first is None:
            raise InputError(f"{content} holds no {'rows' if documents else 'pairs'}. Add some.")
        if documents is None:
            documents = self.columns.names_a_document(first.row.header)
        # A translation's length is not known yet, so it may turn out to be long.
        is_translated = bool(options.language) and language_code(str(options.language)) != "en"
        self.has_documents = documents
        self.has_long_premises = is_translated and model.whole_premise_words is not None
        self._whole_premise_words = model.whole_premise_words
        self.column_kinds: dict[str, set[str]] = {}
        self.language_check = LanguageCheck(options.language, documents)
        self._rows: Spool | list[Any] = Spool() if isinstance(content, Path) else []
        labelling = None
        if gold != "unread":
            label_map = merge_label_maps(settings.label_map, model.label_map)
            labelling = LabelReader(settings.labels or model.numbered_labels, label_map)

        for record in chain([first], records):
            self._add(record, labelling)
        self.meanings: dict[Any, str] = (
            labelling.resolve_meanings(LABELS if documents else model.labels) if labelling else {}
        )
        if note := self.language_check.check_readable_by(model):
            say(note)
        if labelling and labelling.used_numbered_labels and not options.labels:
            names = ",".join(labelling.numbered_labels or ())
            say(f"Numeric labels are read as in training: --labels {names}")
        if gold == "required" and not self.labelled_size:
            raise InputError(f"{content} holds no labelled pairs. Add some.")

    def pairs(self) -> Iterator[InputPair]:
        """Yield every pair, in order."""
        for index, (columns, written_label) in enumerate(self._rows):
            gold_label = self.meanings.get(written_label)
            yield InputPair._make((*columns, gold_label, index in self.language_check.not_english))

    def labelled(self) -> Iterator[InputPair]:
        """Yield the pairs that have a gold label, in order."""
        return (pair for pair in self.pairs() if pair.gold_label)

    def check_readable_by(self, model: Model) -> None:
        """Refuse the pairs if a further `model` cannot read their language or their premises."""
        self.language_check.check_readable_by(model)
        if self.has_long_premises and not self.has_documents and not model.whole_premise_words:
            for pair in self.pairs():
                clean_pair(pair.fields, f"{pair.place}, which {model.name} reads whole")

    def find_columns(self, names: Sequence[str]) -> list[str]:
        """Return the columns with these `names`, spelt as the input spells them."""
        spellings = {normalize_name(name): name for name in self.column_kinds}
        for name in names:
            if name not in self.column_kinds and normalize_name(name) not in spellings:
                raise InputError(
                    f"{self.content} has no column {name!r}. "
                    f"Use one of: {', '.join(map(repr, list(self.column_kinds)[:20]))}."
                )
        return [
            name if name in self.column_kinds else spellings[normalize_name(name)] for name in names
        ]

    def _records(self) -> Iterable[Record]:
        if not isinstance(self.content, tuple):
            return read_records(self.content, self.columns)
        fields = dict(zip(PASSAGE_FIELDS, self.content, strict=True))
        return [Record("The pair", Row(0, PASSAGE_FIELDS, self.content), fields)]

    def _add(self, record: Record, labelling: LabelReader | None) -> None:
        place, row, fields = record
        if self.has_documents:
            fields["sources"] = checked_sources(fields.get("sources", [fields["premise"]]), place)
            premise = " ".join(fields["sources"])
            hypothesis = checked_claim(fields["hypothesis"], place)
        else:
            premise, hypothesis = clean_pair(fields, place, self._whole_premise_words)
            self.has_long_premises |= is_long(premise, self._whole_premise_words)
        self.language_check.add(record, premise, hypothesis)
        written_label = labelling.read(fields, place) if labelling else None
        values = values_by_name(row)
        for name, value in values.items():
            if name not in self.column_kinds:
                _check_unicode(name, name, place)
                self.column_kinds[name] = set()
            if isinstance(value, str) and not value.isascii():
                _check_unicode(value, name, place)
            self.column_kinds[name].add(kind_of(value))
        item = (premise, hypothesis, place, row.number, fields, values), written_label
        if isinstance(self._rows, Spool):
            self._rows.append(item, len(premise))
        else:
            self._rows.append(item)
        self.size += 1
        self.labelled_size += bool(written_label)


def _checked(options: ReadOptions) -> DataSettings:
    """The options are checked by the same rules as the `data` section of params.yaml."""
    field_for = dict(zip(DOCUMENT_FIELDS, PASSAGE_FIELDS, strict=True))
    values = {
        "columns": {field_for.get(field, field): name for field, name in options.columns.items()},
        "labels": options.labels,
        "encoding": options.encoding,
        "label_map": dict(options.label_map),
    }
    return DataSettings.checked(values, "The options")


def _check_unicode(text: str, column: str, place: str) -> None:
    if UNPAIRED_SURROGATE.search(text):
        raise InputError(
            f"{place}: the column {column!r} contains an unpaired Unicode surrogate. "
            "Remove it, or save the file as UTF-8."
        )


def values_by_name(row: Row) -> dict[str, Any]:
    """Return the values of `row` by column name.

    A repeated name gets a number, and a blank value with no name is left out. A Parquet column
    may hold class numbers, with the classes' names in its metadata. Each class's name is then added
    as a column `NAME_text`, so that it survives output to CSV or JSON.
    """
    named: dict[str, Any] = {}
    for index, name in enumerate(map(str.strip, row.header)):
        value = row.values[index] if index < len(row.values) else ""
        if name or not is_blank([value]):
            name = name or f"column_{index + 1}"
            while name in named:
                name += f"_{index + 1}"
            named[name] = value
        if name in row.classes and f"{name}_text" not in row.header:
            named[f"{name}_text"] = dict[Any, str](enumerate(row.classes[name])).get(value)
    return named
