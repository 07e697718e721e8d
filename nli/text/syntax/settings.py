"""The `parser` section of params.yaml."""

from typing import Literal

from pydantic import Field

from nli.core.settings import Settings

ParserName = Literal["builtin", "spacy", "stanza"]


class ParserSettings(Settings):
    """Which dependency parser to use, and how to run it.

    Attributes:
        name: The parser. `builtin` ships in the package, and the others are downloaded.
        workers: The number of processes that parse a corpus. None chooses it for the machine.
    """

    name: ParserName = "builtin"
    workers: int | None = Field(default=None, ge=1)
