from typing import Literal, Self

from pydantic import Field, model_validator

from nli.models.base import ModelSettings


class BaselineSettings(ModelSettings):
    name: Literal["decomposable", "esim", "hypothesis-only"]


class CrossEncoderSettings(ModelSettings):
    name: Literal["cross-encoder"]
    encoder: str | None = Field(default=None, min_length=1)
    encoder_frozen: bool = False

    @model_validator(mode="after")
    def _check_encoder(self) -> Self:
        if not self.encoder:
            raise ValueError("encoder", "is null, and the cross-encoder needs one. Name a model.")
        return self

    def unread(self) -> set[str]:
        return {"hidden"}
