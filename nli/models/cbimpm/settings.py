from typing import Literal

from pydantic import Field

from nli.models.base import ModelSettings


class CBiMPMSettings(ModelSettings):
    name: Literal["convrnn-naive", "convrnn-skip", "bimpm", "cbimpm"]
    filters: int = Field(default=50, ge=1, le=4096)
    perspectives: int = Field(default=20, ge=1, le=256)

    def unread(self) -> set[str]:
        return {"bimpm": {"filters"}, "cbimpm": set()}.get(self.name, {"perspectives"})
