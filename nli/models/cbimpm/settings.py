"""The settings of the ConvRNN, BiMPM and CBiMPM models."""

from typing import Literal

from pydantic import Field

from nli.models.base import ModelSettings


class CBiMPMSettings(ModelSettings):
    """The settings that the four models of this package share.

    Attributes:
        filters: The number of filters in the convolution. Plain BiMPM has no convolution.
        perspectives: The number of weighted cosines that each matching strategy computes. The
            ConvRNN models have no matching layer.
    """

    name: Literal["convrnn-naive", "convrnn-skip", "bimpm", "cbimpm"]
    filters: int = Field(default=50, ge=1, le=4096)
    perspectives: int = Field(default=20, ge=1, le=256)

    def ignored_settings(self) -> set[str]:
        """Return the names of the settings that this model ignores."""
        if self.name == "cbimpm":
            return set()
        return {"filters"} if self.name == "bimpm" else {"perspectives"}
