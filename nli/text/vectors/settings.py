from pathlib import Path

from pydantic import Field

from nli.core.settings import Settings

NAMED_SOURCES = ("spacy", "glove.840B")


class VectorSettings(Settings):
    source: str = Field(default="spacy", min_length=1)

    @property
    def file(self) -> Path | None:
        """The user's own file, unless the source is one that we download."""
        return None if self.source in NAMED_SOURCES else Path(self.source)
