from typing import Literal, Self

from pydantic import Field, model_validator

from nli.core.settings import Settings

ModelName = Literal[
    "rhd",
    "convrnn-naive",
    "convrnn-skip",
    "bimpm",
    "cbimpm",
    "decomposable",
    "esim",
    "hypothesis-only",
    "cross-encoder",
]
# The settings that make another kind of model, rather than another size of the same.
ARCHITECTURE = {
    *("name", "encoder", "encoder_frozen", "encoder_reads", "context", "window", "heads"),
    *("ablation", "second_pass", "likeness", "rounds", "composition", "pooling", "members"),
}


class ModelSettings(Settings):
    name: ModelName = "rhd"
    hidden: int = Field(default=128, ge=1, le=4096)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    # RHD and the cross-encoder
    encoder: str | None = Field(default=None, min_length=1)
    encoder_frozen: bool = False
    # RHD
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
    # ConvRNN, BiMPM and CBiMPM
    filters: int = Field(default=50, ge=1, le=4096)
    perspectives: int = Field(default=20, ge=1, le=256)

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.name == "cross-encoder" and not self.encoder:
            raise ValueError("encoder", "is null, and the cross-encoder needs one. Name a model.")
        if self.encoder and self.name not in ("rhd", "cross-encoder"):
            raise ValueError("encoder", f"is set, and {self.name} takes none. Set it to null.")
        if (
            self.name == "rhd"
            and self.likeness
            and (self.second_pass or self.ablation in ("A", "B"))
        ):
            raise ValueError("likeness", "needs Eq. 8 on one grid. Unset ablation and second_pass.")
        return self

    @property
    def unread(self) -> set[str]:
        """The settings that make no difference to this model."""
        own = {
            "rhd": set(type(self).model_fields) - {"filters", "perspectives"},
            "convrnn-naive": {"hidden", "filters"},
            "convrnn-skip": {"hidden", "filters"},
            "bimpm": {"hidden", "perspectives"},
            "cbimpm": {"hidden", "filters", "perspectives"},
            "cross-encoder": {"encoder", "encoder_frozen"},
        }.get(self.name, {"hidden"})
        used = {
            "encoder_frozen": self.encoder,
            "encoder_reads": self.encoder,
            "window": self.context == "window",
            "context_hidden": self.context == "tree" or (self.context == "window" and self.window),
            "inner_dropout": self.context == "convolution" or self.rounds or self.composition,
            "second_pass": self.ablation != "A",
        }
        others = set(type(self).model_fields) - own - {"name", "dropout"}
        return others | {key for key in used if not used[key]}

    @property
    def shown_alignment(self) -> str:
        """Rounds do much of the matching, and leave Eq. 9's weights diffuse."""
        layer = f"round 1 of {self.rounds}" if self.rounds else "Eq. 9"
        return layer + f" in member 1 of {self.members}" * (self.members > 1)
