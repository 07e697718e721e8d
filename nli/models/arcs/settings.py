"""The settings of the arcs model."""

from typing import Literal

from pydantic import Field

from nli.models.base import ModelSettings


class ArcsSettings(ModelSettings):
    """The keys of the `model` section of params.yaml that the arcs model reads.

    Attributes:
        name: Always "arcs".
        blocks: The number of blocks. Each is cross-attention followed by messages along the arcs.
        heads: "parse" uses the parser's trees. "previous" makes each word's head the word before
            it, as a control experiment without syntax.
    """

    name: Literal["arcs"]
    blocks: int = Field(default=2, ge=1, le=8)
    heads: Literal["parse", "previous"] = "parse"

    @property
    def shown_alignment(self) -> str:
        """The layer whose attention weights an explanation shows."""
        return f"block 1 of {self.blocks}"
