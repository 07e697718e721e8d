"""The `evaluate` section of params.yaml."""

from pydantic import Field

from nli.core.settings import Settings


class EvaluateSettings(Settings):
    """The settings of the pipeline stage that scores a trained model.

    Attributes:
        train_sample: How many training pairs to score. Accuracy on the training split is
            measured on a random sample of this size, because the whole split may be very large.
    """

    train_sample: int = Field(default=2000, ge=1)
