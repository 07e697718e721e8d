"""Train a model, and keep the epoch that is best on dev."""

from pathlib import Path

import torch
from filelock import FileLock

import nli
from nli.bundle.folder import Bundle
from nli.core.device import best_device, hardware
from nli.core.files import fingerprint
from nli.core.processes import Ranks, process_group
from nli.features.arrays import Features
from nli.project.params import Params
from nli.training.launch import launch
from nli.training.trainer import History, Trainer

from .common import ENCODER_SOURCE, MODEL, TRAINING_FEATURES, WORK, run, write_metrics, write_plot


def checkpoint_path(params: Params, ranks: Ranks) -> Path:
    """Named by all that shapes the weights, so that only the same run resumes from it."""
    package = Path(nli.__file__).parent
    packages = "features", "ops", "layers", "models", "training"
    code = sorted(file for name in packages for file in (package / name).rglob("*.py"))
    settings = params.model.model_dump(), params.train.model_dump(exclude={"checkpoint_seconds"})
    inputs = sorted([*TRAINING_FEATURES.iterdir(), *ENCODER_SOURCE.glob("*")])
    key = fingerprint(settings, ranks.world, inputs, code, torch.__version__)
    return WORK / "train" / f"{key}.pt"


def main(params: Params) -> None:
    params = params.pinned()
    if params.train.devices > 1 and Ranks.current().world == 1:
        launch(f"{__package__}.train", params.train.devices)
        return
    with process_group("nccl" if best_device().type == "cuda" else "gloo") as ranks:
        checkpoint = checkpoint_path(params, ranks)
        trainer = Trainer(Features.load(TRAINING_FEATURES), params.model, params.train)
        if ranks.rank:
            trainer.run(checkpoint)
            return
        with FileLock(checkpoint.with_suffix(".lock")):
            machine = f"{ranks.world} x " * (ranks.world > 1) + hardware(trainer.device)
            report(trainer.run(checkpoint), trainer.history, machine)
            checkpoint.unlink()


def report(bundle: Bundle, history: History, machine: str) -> None:
    bundle.save(MODEL)
    write_plot("learning", history.epochs)
    metrics = {
        "epochs": len(history.epochs),
        "best_epoch": history.best["epoch"],
        "dev_accuracy": history.best["dev_accuracy"],
        "parameters": sum(weight.numel() for weight in bundle.model.parameters()),
    }
    write_metrics("train", metrics)
    write_metrics("timing", {"train_seconds": round(history.seconds, 1), "hardware": machine})


if __name__ == "__main__":
    run(main)
