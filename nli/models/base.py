"""The settings that all models have. Each family adds its own."""

from pydantic import Field

from nli.core.settings import Settings


class ModelSettings(Settings):
    name: str
    hidden: int = Field(default=128, ge=1, le=4096)
    dropout: float = Field(default=0.0, ge=0, lt=1)

    def unread(self) -> set[str]:
        """Those that the others leave with no effect."""
        return set()

    @property
    def pretrained(self) -> str | None:
        """The encoder that it reads text with, if any."""
        return getattr(self, "encoder", None)

    @property
    def chains_words(self) -> bool:
        """Whether each word's head is the one before it, in place of the parser's."""
        return getattr(self, "heads", None) == "previous"

    @property
    def shown_alignment(self) -> str | None:
        """Whose weights an explanation shows, if the model can be explained."""
        return None
