"""The settings that every model has. Each model family adds its own in a subclass."""

from pydantic import Field

from nli.core.settings import Settings


class ModelSettings(Settings):
    """The base class for the `model` section of params.yaml.

    Attributes:
        name: The architecture, such as "rhd" or "esim".
        hidden: The width of the hidden layers. In an LSTM, it is the width of one direction.
        dropout: The dropout rate on the word vectors and in the classifier.
    """

    name: str
    hidden: int = Field(default=128, ge=1, le=4096)
    dropout: float = Field(default=0.0, ge=0, lt=1)

    def ignored_settings(self) -> set[str]:
        """Return the names of the settings that this model ignores, given its other settings."""
        return set()

    @property
    def encoder_name(self) -> str | None:
        """The name or folder of the pretrained encoder that the model uses, or None."""
        return getattr(self, "encoder", None)

    @property
    def ignores_parse(self) -> bool:
        """Whether the model ignores the parse, and takes each word's head to be the word before.

        This is the control that shows how much a model gains from syntax.
        """
        return getattr(self, "heads", None) == "previous"

    @property
    def shown_alignment(self) -> str | None:
        """A phrase that names the layer whose attention weights an explanation shows.

        It is None for a model whose predictions cannot be explained.
        """
        return None
