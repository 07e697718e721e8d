from typing import Literal

from pydantic import Field

from nli.core.settings import Settings

ParserName = Literal["spacy", "stanza"]


class ParserSettings(Settings):
    name: ParserName = "spacy"
    workers: int | None = Field(default=None, ge=1)
