"""The training loop: epochs, scoring on dev, early stopping and checkpoints.

The order of the pairs depends only on the seed and the epoch. Dropout depends only on the seed, the
step's number and the process's rank. A checkpoint therefore needs no random number generator's
state, and a run that resumes from one ends with the same weights as an uninterrupted run.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import distributed, nn
from torch.nn.functional import cross_entropy

from nli.core.device import seeded
from nli.core.files import replacing
from nli.core.processes import Ranks
from nli.core.progress import progress_bar, say
from nli.errors import InputError
from nli.nn.batch import Dataset
from nli.nn.scoring import predict_logits
from nli.training.calibration import calibrate
from nli.training.loss import Loss
from nli.training.optimizer import learning_rate
from nli.training.settings import TrainSettings
from nli.training.step import Step


@dataclass
class History:
    """The progress of a training run, which is saved in its checkpoint.

    Attributes:
        step: The number of optimizer steps taken so far.
        seconds: The time spent so far, including that before any interruption.
        temperature: The number by which the logits were divided to calibrate the model's confidence
            (see `nli.training.calibration`), or 1 without calibration.
        epochs: For each finished epoch, its number and its loss and accuracy on train and dev.
        start: The dev scores of the weights before any training, which count as epoch 0. It is
            None unless those weights may be kept as the best.
    """

    step: int = 0
    seconds: float = 0.0
    temperature: float = 1.0
    epochs: list[dict[str, float]] = field(default_factory=list)
    start: dict[str, float] | None = None

    @property
    def best(self) -> dict[str, float]:
        """The scores of the epoch with the highest dev accuracy. A lower dev loss breaks a tie."""
        candidates = [self.start, *self.epochs] if self.start else self.epochs
        return max(candidates, key=lambda epoch: (epoch["dev_accuracy"], -epoch["dev_loss"]))


class Trainer:
    """Trains a model, and keeps the weights of the epoch with the best dev accuracy.

    Under torchrun, each process has its own `Trainer` and takes its part of every batch.

    Args:
        model: The model to train. It is moved to the device of `data`.
        data: The training pairs.
        dev: The splits on which the best epoch is chosen. They are scored together, as one set.
        loss: The function that gives a batch's summed loss from the model's logits.
        settings: The optimizer, the learning rate schedule, the batch size and so on.
        start_competes: Whether the initial weights are scored as epoch 0, and kept if no epoch
            does better. This stops fine-tuning from returning a worse model than it was given.
    """

    def __init__(
        self,
        model: nn.Module,
        data: Dataset,
        dev: Sequence[Dataset],
        loss: Loss,
        settings: TrainSettings,
        start_competes: bool = False,
    ) -> None:
        self.start_competes = start_competes
        self.settings, self.device, self.ranks = settings, data.device, Ranks.current()
        self.model, self.data, self.dev = model.to(self.device), data, dev
        self.steps_per_epoch = math.ceil(len(data) / settings.batch_size)
        self.update = Step(self.model, data, loss, settings)
        self.history = History()
        self.best_weights: dict[str, torch.Tensor] = {}
        # The current epoch's summed loss, and its number of correct predictions.
        self.totals = torch.zeros(2, dtype=torch.float64, device=self.device)

    def run(self, checkpoint: Path) -> nn.Module:
        """Train to the end, and return the model on the CPU with the best epoch's weights.

        Progress is saved to the file `checkpoint`. If that file exists, training resumes from it.

        Raises:
            InputError: If the loss stops being finite.
        """
        self._restore_checkpoint(checkpoint)
        self._saved_at = time.monotonic()
        if self.start_competes and not self.history.start:
            self._score_start()
        while not self._finished():
            self._train_epoch(checkpoint)
            self._record_epoch()
            self._save_checkpoint(checkpoint)
        self.model.load_state_dict(self.best_weights)
        self._report_best_epoch()
        if self.settings.calibrate:
            self.history.temperature = calibrate(self.model, self.dev)
        return self.model.cpu().eval()

    def step(self, pairs: np.ndarray) -> None:
        """Take one optimizer step on the training pairs whose indices are in `pairs`."""
        settings, step = self.settings, self.history.step
        seeds = np.random.SeedSequence([settings.seed, step, self.ranks.rank])
        rate = learning_rate(settings, step, settings.epochs * self.steps_per_epoch)
        with seeded(int(seeds.generate_state(1)[0]), self.device):
            self.totals += self.update(pairs, rate)
        self.history.step += 1

    def _finished(self) -> bool:
        """Return whether all epochs have run, or `patience` epochs have passed with no gain."""
        epochs_done, patience = len(self.history.epochs), self.settings.patience
        if epochs_done and patience and epochs_done - self.history.best["epoch"] >= patience:
            return True
        return epochs_done == self.settings.epochs

    def _train_epoch(self, checkpoint: Path) -> None:
        """Run the current epoch, or the rest of it if training resumed partway through."""
        epoch, batch_size = len(self.history.epochs), self.settings.batch_size
        order = np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.data))
        pairs_done = (self.history.step - epoch * self.steps_per_epoch) * batch_size
        self.model.train()
        title = f"Epoch {epoch + 1}"
        with progress_bar(
            title, total=len(order), initial=pairs_done, unit=" pairs", leave=False
        ) as bar:
            for offset in range(pairs_done, len(order), batch_size):
                pairs = order[offset : offset + batch_size]
                self.step(pairs)
                bar.update(len(pairs))
                if time.monotonic() - self._saved_at >= self.settings.checkpoint_seconds:
                    self._save_checkpoint(checkpoint)

    def _score_dev(self) -> list[float]:
        """Return the mean loss and the accuracy on dev. Each process scores a part of the pairs."""
        totals = torch.zeros(2, dtype=torch.float64, device=self.device)
        for split in self.dev:
            rows = np.arange(self.ranks.rank, len(split), self.ranks.world_size)
            if len(rows):
                logits = predict_logits(self.model, split, rows)
                labels = split.label.cpu()[torch.from_numpy(rows)]
                loss = cross_entropy(logits, labels, reduction="sum")
                totals += torch.stack([loss, (logits.argmax(1) == labels).sum()]).to(self.device)
        if self.ranks.world_size > 1:
            distributed.all_reduce(totals)
        return (totals / sum(map(len, self.dev))).tolist()

    def _score_start(self) -> None:
        """Score the initial weights on dev, as epoch 0."""
        dev_loss, dev_accuracy = self._score_dev()
        self.history.start = {"epoch": 0, "dev_loss": dev_loss, "dev_accuracy": dev_accuracy}
        self._keep_if_best(self.history.start)

    def _record_epoch(self) -> None:
        """Score the model on dev, and add the finished epoch to the history."""
        loss, accuracy = (self.totals / len(self.data)).tolist()
        self.totals.zero_()
        dev_loss, dev_accuracy = self._score_dev()
        record = {
            "epoch": len(self.history.epochs) + 1,
            "train_loss": loss,
            "train_accuracy": accuracy,
            "dev_loss": dev_loss,
            "dev_accuracy": dev_accuracy,
        }
        if not all(map(math.isfinite, record.values())):
            raise InputError("Training diverged: the loss is no longer finite. Lower train.lr.")
        self.history.epochs.append(record)
        self._keep_if_best(record)

    def _keep_if_best(self, record: dict[str, float]) -> None:
        """Log an epoch's scores, and keep its weights if they are the best so far."""
        if self.history.best is record:
            weights = self.model.state_dict()
            self.best_weights = {name: weight.clone() for name, weight in weights.items()}
        say(", ".join(f"{key} {value:.4g}" for key, value in record.items()))

    def _report_best_epoch(self) -> None:
        best = self.history.best
        line = f"Kept epoch {best['epoch']}, with {best['dev_accuracy']:.1%} on dev."
        if best is self.history.start:
            line += " That is the model before fine-tuning: no epoch did better."
        say(line)

    def _save_checkpoint(self, checkpoint: Path) -> None:
        if self.ranks.rank != 0:
            return
        self.history.seconds += time.monotonic() - self._saved_at
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.update.optimizer.state_dict()["state"],
            "best_weights": self.best_weights,
            "totals": self.totals,
            "history": asdict(self.history),
        }
        with replacing(checkpoint) as draft:
            torch.save(state, draft)
        self._saved_at = time.monotonic()

    def _restore_checkpoint(self, checkpoint: Path) -> None:
        """Resume from `checkpoint`, if it exists.

        Only the process of rank 0 reads and writes the file. It sends the content to the other
        processes, so several machines need no shared folder.
        """
        has_checkpoint = self.ranks.rank == 0 and checkpoint.exists()
        shared = [torch.load(checkpoint, "cpu", weights_only=True) if has_checkpoint else None]
        if self.ranks.world_size > 1:
            distributed.broadcast_object_list(shared)
        if state := shared[0]:
            self.model.load_state_dict(state["model"])
            groups = self.update.optimizer.state_dict()["param_groups"]
            self.update.optimizer.load_state_dict(
                {"state": state["optimizer"], "param_groups": groups}
            )
            self.best_weights, self.totals = state["best_weights"], state["totals"].to(self.device)
            self.history = History(**state["history"])
            say(f"Resuming at step {self.history.step}")
