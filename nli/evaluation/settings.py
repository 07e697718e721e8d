from pydantic import Field

from nli.core.settings import Settings


class EvaluateSettings(Settings):
    train_sample: int = Field(default=2000, ge=1)
