"""The settings of the baseline models."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nli.models.base import ModelSettings


class BaselineSettings(ModelSettings):
    """The settings of the baselines that need nothing beyond those of `ModelSettings`."""

    name: Literal["decomposable", "esim", "hypothesis-only"]


class CrossEncoderSettings(ModelSettings):
    """The settings of the cross-encoder, which is a classifier on a pretrained transformer.

    Attributes:
        encoder: The name or folder of the Hugging Face encoder. It must be given.
        encoder_frozen: Whether to keep the encoder's weights fixed, and train only the classifier.
    """

    name: Literal["cross-encoder"]
    encoder: str | None = Field(default=None, min_length=1)
    encoder_frozen: bool = False

    @model_validator(mode="after")
    def _require_encoder(self) -> Self:
        if not self.encoder:
            raise ValueError(
                "encoder",
                "is null, but the cross-encoder needs one. Set it to the name or the folder of a "
                "Hugging Face encoder.",
            )
        return self

    def ignored_settings(self) -> set[str]:
        """Return the settings that this model ignores: its width is always the encoder's."""
        return {"hidden"}
