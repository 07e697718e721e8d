from typing import Literal, Self

from pydantic import Field, model_validator

from nli.models.base import ModelSettings


class RHDSettings(ModelSettings):
    name: Literal["rhd"] = "rhd"
    encoder: str | None = Field(default=None, min_length=1)
    encoder_frozen: bool = False
    encoder_reads: Literal["together", "apart"] = "together"
    window: int = Field(default=2, ge=0, le=32)
    word_dim: int = Field(default=128, ge=1, le=4096)
    context_hidden: int = Field(default=64, ge=1, le=4096)
    relation_dim: int = Field(default=20, ge=1, le=4096)
    context: Literal["window", "tree", "bilstm", "convolution"] = "window"
    heads: Literal["parse", "previous"] = "parse"
    ablation: Literal["A", "B", "C"] | None = None
    second_pass: bool = False
    likeness: bool = False
    rounds: int = Field(default=0, ge=0, le=8)
    composition: bool = False
    inner_dropout: float = Field(default=0.0, ge=0, lt=1)
    pooling: Literal["sum", "mean"] = "sum"
    members: int = Field(default=1, ge=1, le=32)

    @model_validator(mode="after")
    def _check_likeness(self) -> Self:
        if self.likeness and (self.second_pass or self.ablation in ("A", "B")):
            raise ValueError("likeness", "needs Eq. 8 on one grid. Unset ablation and second_pass.")
        return self

    def unread(self) -> set[str]:
        read = {
            "encoder_frozen": self.encoder,
            "encoder_reads": self.encoder,
            "window": self.context == "window",
            "context_hidden": self.context == "tree" or (self.context == "window" and self.window),
            "inner_dropout": self.context == "convolution" or self.rounds or self.composition,
            "second_pass": self.ablation != "A",
        }
        return {key for key in read if not read[key]}

    @property
    def shown_alignment(self) -> str:
        layer = f"round 1 of {self.rounds}" if self.rounds else "Eq. 9"
        return layer + f" in member 1 of {self.members}" * (self.members > 1)
