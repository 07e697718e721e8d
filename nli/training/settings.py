"""The settings of training, which are the `train` section of params.yaml."""

from typing import Literal

from pydantic import Field

from nli.core.settings import Settings
from nli.store.locate import READY


class TrainSettings(Settings):
    """How to train a model.

    Attributes:
        start: A model to fine-tune: "ready" (the model that ships with the package), a folder, or
            a name on the Hugging Face hub. None trains a new model.
        new_inputs: Whether fine-tuning uses `parser.name` and `vectors.source`. By default it uses
            the parser and the vectors that the starting model was trained with.
        long_premises: How the trained model reads a premise that is much longer than those it was
            trained on: through its "evidence", which is the few sentences that bear on the
            hypothesis, or "whole". Training itself reads every premise whole.
        seed: The seed of the initial weights, the order of the batches and the dropout.
        epochs: The largest number of epochs to run.
        patience: Stop after this many epochs with no gain on the dev data. None never stops early.
        batch_size: The number of pairs in one optimizer step, over all devices together.
        optimizer: The optimizer. "adam" is AdamW. "muon" is Muon for the large matrices and AdamW
            for the other weights.
        lr: The peak learning rate.
        encoder_lr: The peak learning rate of a pretrained encoder's weights.
        weight_decay: Decoupled weight decay with adam and muon, and an L2 penalty with the others.
        rho: The decay rate of Adadelta's running averages.
        eps: The optimizer's epsilon, which keeps its denominators above zero.
        warmup_steps: The number of first steps over which the learning rate rises to its peak.
        decay: The final fraction of all steps over which the learning rate falls toward zero.
        clip: The largest gradient norm, or None for no clipping.
        calibrate: Whether to apply temperature scaling, fitted on the dev data, after training.
        budget: A limit on memory, as the largest total cost of the pairs that run at once. A pair
            costs the product of its two lengths in words, plus their sum. A batch that costs more
            runs in parts, whose gradients are accumulated.
        devices: The number of local GPUs, or of CPU processes, that share each batch.
        bf16: Whether to use bfloat16 autocast. None turns it on for GPUs that support it.
        compile: Whether to use `torch.compile` and CUDA graphs. None turns it on for those GPUs.
        checkpoint_seconds: The time between checkpoints, and so the most work that can be lost.
    """

    start: str | None = Field(default=None, min_length=1)
    new_inputs: bool = False
    long_premises: Literal["evidence", "whole"] = "evidence"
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
        """The value of `start` if it could name a folder, and otherwise None.

        "ready" always means the model that ships with the package, even if a folder has that name.
        """
        return None if self.start == READY else self.start
