"""The training loop.

All chance in a step comes from the seed and the step's number. A checkpoint therefore needs no
generator's state, and a run that is resumed from one ends with the same weights.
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
    step: int = 0
    seconds: float = 0.0
    temperature: float = 1.0
    epochs: list[dict[str, float]] = field(default_factory=list)
    start: dict[str, float] | None = None  # the dev scores of epoch 0, if the start competes

    @property
    def best(self) -> dict[str, float]:
        """The epoch with the highest dev accuracy. The lower dev loss breaks a tie."""
        candidates = [self.start, *self.epochs] if self.start else self.epochs
        return max(candidates, key=lambda epoch: (epoch["dev_accuracy"], -epoch["dev_loss"]))


class Trainer:
    """Trains `model` on `data`, and chooses the epoch on all of `dev` together.

    If `start_competes`, the weights that it is handed are epoch 0, and may be the ones it keeps.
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
        self.epoch_steps = math.ceil(len(data) / settings.batch_size)
        self.update = Step(self.model, data, loss, settings)
        self.history = History()
        self.best_weights: dict[str, torch.Tensor] = {}
        self.totals = torch.zeros(2, dtype=torch.float64, device=self.device)  # loss, correct

    def run(self, checkpoint: Path) -> nn.Module:
        """Train to the end, from `checkpoint` if it exists, and return the best epoch's model."""
        self._restore(checkpoint)
        self._saved_at = time.monotonic()
        if self.start_competes and not self.history.start:
            self._score_start()
        while not self._finished():
            self._train_epoch(checkpoint)
            self._close_epoch()
            self._save(checkpoint)
        self.model.load_state_dict(self.best_weights)
        self._say_which_was_kept()
        if self.settings.calibrate:
            self.history.temperature = calibrate(self.model, self.dev)
        return self.model.cpu().eval()

    def step(self, pairs: np.ndarray) -> None:
        """One update on the training pairs with these indices."""
        settings, step = self.settings, self.history.step
        entropy = np.random.SeedSequence([settings.seed, step, self.ranks.rank])
        rate = learning_rate(settings, step, settings.epochs * self.epoch_steps)
        with seeded(int(entropy.generate_state(1)[0]), self.device):
            self.totals += self.update(pairs, rate)
        self.history.step += 1

    def _finished(self) -> bool:
        done, patience = len(self.history.epochs), self.settings.patience
        if done and patience and done - self.history.best["epoch"] >= patience:
            return True
        return done == self.settings.epochs

    def _train_epoch(self, checkpoint: Path) -> None:
        epoch, size = len(self.history.epochs), self.settings.batch_size
        order = np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.data))
        done = (self.history.step - epoch * self.epoch_steps) * size
        self.model.train()
        title = f"Epoch {epoch + 1}"
        with progress_bar(title, total=len(order), initial=done, unit=" pairs", leave=False) as bar:
            for start in range(done, len(order), size):
                pairs = order[start : start + size]
                self.step(pairs)
                bar.update(len(pairs))
                if time.monotonic() - self._saved_at >= self.settings.checkpoint_seconds:
                    self._save(checkpoint)

    def _score_dev(self) -> list[float]:
        """Mean loss and accuracy. Each rank scores its share."""
        totals = torch.zeros(2, dtype=torch.float64, device=self.device)
        for split in self.dev:
            share = np.arange(self.ranks.rank, len(split), self.ranks.world)
            if len(share):
                logits, labels = predict_logits(self.model, split, share), split.label.cpu()[share]
                loss = cross_entropy(logits, labels, reduction="sum")
                totals += torch.stack([loss, (logits.argmax(1) == labels).sum()]).to(self.device)
        if self.ranks.world > 1:
            distributed.all_reduce(totals)
        return (totals / sum(map(len, self.dev))).tolist()

    def _score_start(self) -> None:
        dev_loss, dev_accuracy = self._score_dev()
        self.history.start = {"epoch": 0, "dev_loss": dev_loss, "dev_accuracy": dev_accuracy}
        self._consider(self.history.start)

    def _close_epoch(self) -> None:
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
        self._consider(record)

    def _consider(self, record: dict[str, float]) -> None:
        """Log an epoch's scores, and keep its weights if they are the best so far."""
        if self.history.best is record:
            self.best_weights = {k: v.clone() for k, v in self.model.state_dict().items()}
        say(", ".join(f"{key} {value:.4g}" for key, value in record.items()))

    def _say_which_was_kept(self) -> None:
        best = self.history.best
        line = f"Kept epoch {best['epoch']}, with {best['dev_accuracy']:.1%} on dev."
        if best is self.history.start:
            line += " That is the start: no epoch of fine-tuning did better."
        say(line)

    def _save(self, checkpoint: Path) -> None:
        if self.ranks.rank:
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

    def _restore(self, checkpoint: Path) -> None:
        """Rank 0 alone keeps the checkpoint, so the machines need no folder in common."""
        found = self.ranks.rank == 0 and checkpoint.exists()
        shared = [torch.load(checkpoint, "cpu", weights_only=True) if found else None]
        if self.ranks.world > 1:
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
