from typing import Literal

from pydantic import Field

from nli.models.base import ModelSettings


class ArcsSettings(ModelSettings):
    name: Literal["arcs"]
    blocks: int = Field(default=2, ge=1, le=8)
    heads: Literal["parse", "previous"] = "parse"

    @property
    def shown_alignment(self) -> str:
        return f"block 1 of {self.blocks}"
