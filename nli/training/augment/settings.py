from pydantic import Field

from nli.core.settings import Settings


class AugmentSettings(Settings):
    edits: int = Field(default=0, ge=0, le=1_000_000)
    near_misses: int = Field(default=0, ge=0, le=10_000_000)


class TeacherSettings(Settings):
    model: str | None = Field(default=None, min_length=1)
