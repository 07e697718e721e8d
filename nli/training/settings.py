from typing import Literal

from pydantic import Field

from nli.core.settings import Settings
from nli.store.locate import READY


class TrainSettings(Settings):
    start: str | None = Field(default=None, min_length=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    epochs: int = Field(default=10, ge=1)
    patience: int | None = Field(default=None, ge=1)
    batch_size: int = Field(default=32, ge=1)
    optimizer: Literal["adam", "muon", "adadelta", "adagrad"] = "adam"
    lr: float = Field(default=0.0003, gt=0)
    encoder_lr: float = Field(default=0.0001, gt=0)
    weight_decay: float = Field(default=0.0, ge=0)
    rho: float = Field(default=0.95, gt=0, lt=1)
    eps: float = Field(default=1e-8, gt=0)
    warmup_steps: int = Field(default=200, ge=0)
    decay: float = Field(default=0.5, ge=0, le=1)
    clip: float | None = Field(default=5.0, gt=0)
    calibrate: bool = False
    budget: int = Field(default=20_000, ge=1)
    devices: int = Field(default=1, ge=1)
    bf16: bool | None = None
    compile: bool | None = None
    checkpoint_seconds: float = Field(default=60.0, ge=0)

    @property
    def start_path(self) -> str | None:
        """The start, if it may be a folder. `ready` is always the shipped model."""
        return None if self.start == READY else self.start
