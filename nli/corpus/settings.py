"""The sections `data`, `challenge` and `xnli` of params.yaml, which choose the data to use."""

import io
from typing import Any, Literal

from pydantic import Field, field_validator

from nli.core.settings import Settings
from nli.corpus.labels import LABELS

ChallengeName = Literal["snli_hard", "breaking_nli", "hans", "paws", "med"]
Language = Literal[
    "en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"
]


class ColumnNames(Settings):
    """The user's own column names. A field that is None is looked for under its usual names.

    For a file without a header, each value is the column's number, counted from 1.

    Attributes:
        premise: The column with the premise.
        hypothesis: The column with the hypothesis.
        label: The column with the gold label.
        pair_id: The column with an identifier for each pair.
        genre: The column with a category by which scores are broken down.
    """

    premise: str | None = None
    hypothesis: str | None = None
    label: str | None = None
    pair_id: str | None = None
    genre: str | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _number_as_name(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

    @property
    def given(self) -> dict[str, str]:
        """The column name for each field that the user has set."""
        return self.model_dump(exclude_none=True)


class DataSettings(Settings):
    """The section `data`: which corpus to train on, and how to read it.

    Attributes:
        corpus: `sample` for the generated corpus, `snli`, `multinli`, or `folder` for the user's
            own files.
        folder: The folder with the user's own files, such as train.csv and dev.csv.
        columns: The names of the columns in those files.
        labels: The names of the classes 0, 1 and so on, for files whose labels are numbers. The
            list may be written as one string with commas, or as `huggingface` for
            entailment,neutral,contradiction. A rare label that looks like a misspelling of another
            is normally refused, and listing it here has it accepted.
        label_map: What a file's or a Hugging Face model's own label words mean, such as
            {"Follows": "entailment"}.
        encoding: The encoding of the user's text files.
        extra: More data to train on: `snli`, `multinli`, or paths of files or folders.
        limit: Train on a random sample of this many of the corpus's pairs. None uses them all.
        holdout: Set aside up to this many training pairs, and choose the best epoch on them
            instead of on the dev split.
        seed: The random seed for all sampling, and for the generated corpus.
    """

    corpus: Literal["sample", "snli", "multinli", "folder"] = "sample"
    folder: str = Field(default="data/user", min_length=1)
    columns: ColumnNames = ColumnNames()
    labels: list[str] | None = Field(default=None, min_length=2)
    label_map: dict[str, str] = Field(default_factory=dict)
    encoding: str = "utf-8"
    extra: list[str] = Field(default_factory=list)
    limit: int | None = Field(default=None, ge=1)
    holdout: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)

    @field_validator("labels", mode="before")
    @classmethod
    def _list_labels(cls, value: Any) -> Any:
        """Convert the value to a list of strings. A null item becomes `-`, meaning no label."""
        if isinstance(value, str):
            value = list(LABELS) if value.strip().lower() == "huggingface" else value.split(",")
        if not isinstance(value, list):
            return value
        return ["-" if label is None else str(label).strip() for label in value]

    @field_validator("label_map", mode="before")
    @classmethod
    def _label_map_as_text(cls, value: Any) -> Any:
        """Convert keys and values to strings, because YAML reads `0` and `true` as other types."""
        if not isinstance(value, dict):
            return value
        return {
            str(written).strip(): "-" if meaning is None else str(meaning).strip()
            for written, meaning in value.items()
        }

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            # `Settings` reads the two arguments as a key within this setting, and a complaint.
            raise ValueError("", f"is {name!r}. Use one such as utf-8, cp1252 or utf-16.") from None
        return name


class ChallengeSettings(Settings):
    """The section `challenge`: additional test sets that probe known weaknesses of NLI models.

    Attributes:
        sets: The names of the challenge sets to evaluate on.
        folder: The folder that holds their files. With None, they are downloaded.
    """

    sets: list[ChallengeName] = Field(default_factory=list)
    folder: str | None = Field(default=None, min_length=1)


class XnliSettings(Settings):
    """The section `xnli`: evaluation on the multilingual XNLI corpus, translated into English.

    Attributes:
        languages: The codes of the languages to evaluate on. An empty list turns XNLI off.
        translator: The name or folder of a Hugging Face translation model, or `official` for the
            machine translations that XNLI's authors published.
        beams: The beam width of the translation model's search.
        folder: The folder that holds XNLI's files. With None, they are downloaded.
        limit: Evaluate on a random sample of this many pairs, the same in every language.
    """

    languages: list[Language] = Field(default_factory=list)
    translator: str = Field(default="facebook/m2m100_418M", min_length=1)
    beams: int = Field(default=1, ge=1, le=16)
    folder: str | None = Field(default=None, min_length=1)
    limit: int | None = Field(default=None, ge=1)

    @property
    def foreign(self) -> list[str]:
        """The chosen languages other than English, which need to be translated."""
        return [language for language in self.languages if language != "en"]
