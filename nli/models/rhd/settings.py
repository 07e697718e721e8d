"""The settings of the RHD (relation, head, dependent) model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nli.models.base import ModelSettings


class RHDSettings(ModelSettings):
    """The settings of RHD. Equation numbers are those of the paper by Du, Zong and Su.

    Attributes:
        encoder: The name or folder of a Hugging Face encoder to use instead of static vectors.
        encoder_frozen: Whether to keep that encoder's weights fixed.
        encoder_reads: Whether the encoder reads the premise and the hypothesis "together", as one
            sequence, or "apart".
        window: How many words on each side of a word form its context (the paper's L). 0 gives
            the basic RHD, which has no context layer.
        word_dim: The width of the word vectors after their projection (Eq. 1).
        context_hidden: The hidden width of the network that scores context words (R in Eq. 2).
        relation_dim: The width of the dependency relations' vectors.
        context: How a word gets its context: by attention over a "window" of words (Eq. 2 to 4),
            by attention over its neighbours in the "tree", from a "bilstm", or by "convolution".
        heads: Whether a word's head comes from the "parse", or is simply the "previous" word,
            which is a control with no syntax.
        ablation: One of the ablations in the paper's Table 5. "A" merges each triplet into one
            vector, and aligns triplets before it compares them. "B" scores the alignment by dot
            products instead of Eq. 8. "C" never compares a head with a dependent.
        second_pass: Whether to compare the passages again with their roles swapped, and take the
            hypothesis's vectors from that second pass.
        likeness: Whether to give the model two more features for each premise word and hypothesis
            word: whether they are the same word, and the cosine of their static vectors.
        rounds: The number of cross-attention layers over words before triplets are compared.
        composition: Whether to apply a convolution to the triplets' vectors before pooling.
        inner_dropout: The dropout rate inside the convolutions and the cross-attention layers.
        pooling: Whether each passage is pooled by its "sum" or its "mean", beside its maximum.
        members: The number of models to train side by side as an ensemble.
    """

    name: Literal["rhd"] = "rhd"
    encoder: str | None = Field(default=None, min_length=1)
    encoder_frozen: bool = False
    encoder_reads: Literal["together", "apart"] = "together"
    window: int = Field(default=2, ge=0, le=32)
    word_dim: int = Field(default=128, ge=1, le=4096)
    context_hidden: int = Field(default=64, ge=1, le=4096)
    relation_dim: int = Field(default=20, ge=1, le=4096)
    context: Literal["window", "tree", "bilstm", "convolution"] = "window"
    heads: Literal["parse", "previous"] = "parse"
    ablation: Literal["A", "B", "C"] | None = None
    second_pass: bool = False
    likeness: bool = False
    rounds: int = Field(default=0, ge=0, le=8)
    composition: bool = False
    inner_dropout: float = Field(default=0.0, ge=0, lt=1)
    pooling: Literal["sum", "mean"] = "sum"
    members: int = Field(default=1, ge=1, le=32)

    @model_validator(mode="after")
    def _check_likeness(self) -> Self:
        """Refuse `likeness` where there is no single set of Eq. 8 scores to add it to."""
        if self.likeness and (self.second_pass or self.ablation in ("A", "B")):
            raise ValueError(
                "likeness",
                "is true, which cannot be combined with second_pass or with ablation A or B. "
                "Set likeness to false, or unset ablation and second_pass.",
            )
        return self

    def ignored_settings(self) -> set[str]:
        """Return the names of the settings that this model ignores, given its other settings."""
        is_used = {
            "encoder_frozen": self.encoder,
            "encoder_reads": self.encoder,
            "window": self.context == "window",
            "context_hidden": self.context == "tree" or (self.context == "window" and self.window),
            "inner_dropout": self.context == "convolution" or self.rounds or self.composition,
            "second_pass": self.ablation != "A",
        }
        return {key for key, used in is_used.items() if not used}

    @property
    def shown_alignment(self) -> str:
        """A phrase that names the layer whose attention weights an explanation shows."""
        layer = f"round 1 of {self.rounds}" if self.rounds else "Eq. 9"
        if self.members > 1:
            return f"{layer} in member 1 of {self.members}"
        return layer
