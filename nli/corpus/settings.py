from typing import Literal

from pydantic import Field

from nli.core.settings import Settings

ChallengeName = Literal["snli_hard", "breaking_nli", "hans"]
FieldName = Literal["premise", "hypothesis", "label", "pair_id", "genre"]
LabelName = Literal["entailment", "neutral", "contradiction", "non-entailment", "-"]
Language = Literal[
    "en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"
]


class DataSettings(Settings):
    corpus: Literal["sample", "snli", "multinli", "folder"] = "sample"
    folder: str = Field(default="data/user", min_length=1)
    columns: dict[FieldName, str] = Field(default_factory=dict)
    labels: list[LabelName] | None = Field(default=None, min_length=2)
    limit: int | None = Field(default=None, ge=1)
    holdout: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)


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
