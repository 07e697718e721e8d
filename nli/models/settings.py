from typing import Literal

from pydantic import Field

from nli.settings import Settings

ModelName = Literal[
    "rhd",
    "convrnn-naive",
    "convrnn-skip",
    "bimpm",
    "cbimpm",
    "decomposable",
    "esim",
    "hypothesis-only",
]


class ModelSettings(Settings):
    name: ModelName = "rhd"
    hidden: int = Field(default=128, ge=1, le=4096)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    # RHD
    window: int = Field(default=2, ge=0, le=32)
    word_dim: int = Field(default=128, ge=1, le=4096)
    context_hidden: int = Field(default=64, ge=1, le=4096)
    relation_dim: int = Field(default=20, ge=1, le=4096)
    context: Literal["window", "tree", "bilstm"] = "window"
    heads: Literal["parse", "previous"] = "parse"
    ablation: Literal["A", "B", "C"] | None = None
    second_pass: bool = False
    # ConvRNN, BiMPM and CBiMPM
    filters: int = Field(default=50, ge=1, le=4096)
    perspectives: int = Field(default=20, ge=1, le=256)
