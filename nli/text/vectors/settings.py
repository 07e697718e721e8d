"""The `vectors` section of params.yaml."""

from pathlib import Path

from pydantic import Field

from nli.core.settings import Settings

NAMED_SOURCES = ("builtin", "spacy", "glove.840B")


class VectorSettings(Settings):
    """Which pretrained word vectors to use.

    Attributes:
        source: One of `NAMED_SOURCES`, or the path of a file in GloVe's text format.
    """

    source: str = Field(default="builtin", min_length=1)

    @property
    def file(self) -> Path | None:
        """The user's own file of vectors, or None if the source is one of `NAMED_SOURCES`."""
        return None if self.source in NAMED_SOURCES else Path(self.source)
