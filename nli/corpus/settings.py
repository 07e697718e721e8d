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
        return self.model_dump(exclude_none=True)


class DataSettings(Settings):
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
        if isinstance(value, str):
            value = list(LABELS) if value.strip().lower() == "huggingface" else value.split(",")
        if not isinstance(value, list):
            return value
        return ["-" if label is None else str(label).strip() for label in value]

    @field_validator("label_map", mode="before")
    @classmethod
    def _label_map_as_text(cls, value: Any) -> Any:
        """YAML reads the keys of `{0: entailment, true: neutral}` as a number and a boolean."""
        if not isinstance(value, dict):
            return value
        return {
            str(theirs).strip(): "-" if ours is None else str(ours).strip()
            for theirs, ours in value.items()
        }

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError("", f"is {name!r}. Use one such as utf-8, cp1252 or utf-16.") from None
        return name


class ChallengeSettings(Settings):
    sets: list[ChallengeName] = Field(default_factory=list)
    folder: str | None = Field(default=None, min_length=1)


class XnliSettings(Settings):
    languages: list[Language] = Field(default_factory=list)
    translator: str = Field(default="facebook/m2m100_418M", min_length=1)
    beams: int = Field(default=1, ge=1, le=16)
    folder: str | None = Field(default=None, min_length=1)
    limit: int | None = Field(default=None, ge=1)

    @property
    def foreign(self) -> list[str]:
        return [language for language in self.languages if language != "en"]
