"""The `augment` and `teacher` sections of params.yaml."""

from pydantic import Field

from nli.core.settings import Settings


class AugmentSettings(Settings):
    """How many extra training pairs to generate from the training sentences.

    Attributes:
        edits: The largest number of pairs for each of the 15 kinds of edit. An edit is a pair that
            a rule makes and labels, for example by putting a sentence into the passive.
        near_misses: The largest number of pairs for each of the 3 kinds of near miss. A near miss
            is a pair whose texts share many words. It has no label, so it needs a teacher.
    """

    edits: int = Field(default=0, ge=0, le=1_000_000)
    near_misses: int = Field(default=0, ge=0, le=10_000_000)


class TeacherSettings(Settings):
    """The teacher: a pretrained NLI classifier whose output our model is trained to imitate.

    Attributes:
        model: The classifier's name on the Hugging Face Hub, or its folder. None means that
            training uses no teacher.
    """

    model: str | None = Field(default=None, min_length=1)
