"""Train a model, and keep the epoch that is best on dev."""

from pathlib import Path

import torch
from filelock import FileLock

from nli.core.device import best_device, hardware
from nli.core.files import fingerprint
from nli.core.processes import Ranks, process_group
from nli.corpus.roles import EDITS, NEAR_MISSES
from nli.pipeline.params import HUB_LOCK, Params
from nli.pipeline.release import code_hashes
from nli.store.network import Bundle, Description
from nli.text.arrays import EDIT, NEAR_MISS, WRITTEN, Arrays, Features
from nli.training.assemble import assemble
from nli.training.launch import launch
from nli.training.start import Start, open_start
from nli.training.trainer import History

from . import common


def checkpoint_path(params: Params, ranks: Ranks) -> Path:
    """Named by all that shapes the weights, so that only the same run resumes from it."""
    packages = "features", "ops", "layers", "models", "bundle", "training"
    code = [hashed for path, hashed in code_hashes().items() if path.name in packages]
    settings = params.model.model_dump(), params.train.model_dump(exclude={"checkpoint_seconds"})
    inputs = sorted([*common.TRAINING_FEATURES.iterdir(), *common.ENCODER_SOURCE.glob("*")])
    labelling = params.supervision, params.data.label_map
    key = fingerprint(settings, labelling, ranks.world, inputs, code, torch.__version__)
    return common.WORK / "train" / f"{key}.pt"


def supervised(train: Arrays, params: Params) -> Arrays:
    """A study's variant may leave out some of what was prepared."""
    sources = {WRITTEN: True, EDIT: params.augment.edits, NEAR_MISS: params.augment.near_misses}
    return train.supervised([x for x in sources if sources[x]], bool(params.teacher.model))


def describe(features: Features, start: Start | None, params: Params) -> Description:
    model = params.model
    found = start.describe(features, model.dropout) if start else Description.of(features, model)
    left_out = {EDITS: not params.augment.edits, NEAR_MISSES: not params.augment.near_misses}
    data = {x: files for x, files in found.training.get("data", {}).items() if not left_out.get(x)}
    teacher = params.teacher.model and found.training.get("teacher")
    settings = {
        "augment": params.augment.model_dump(),
        "train": params.train.model_dump(exclude={"checkpoint_seconds", "start"}),
    }
    return found.noting(data=data, teacher=teacher, settings=settings)


def main(params: Params) -> None:
    params = params.pinned()
    if params.train.devices > 1 and Ranks.current().world == 1:
        launch(f"{__package__}.train", params.train.devices)
        return
    with process_group("nccl" if best_device().type == "cuda" else "gloo") as ranks:
        checkpoint = checkpoint_path(params, ranks)
        features = Features.load(common.TRAINING_FEATURES)
        features.splits["train"] = supervised(features.splits["train"], params)
        name = params.train.start
        start = open_start(name, HUB_LOCK, params.data.label_map) if name else None
        description = describe(features, start, params)
        trainer = assemble(features, description, params.train, start)
        del features, start  # the trainer has its own copies, on its device
        if ranks.rank:
            trainer.run(checkpoint)
            return
        with FileLock(checkpoint.with_suffix(".lock")):
            machine = f"{ranks.world} x " * (ranks.world > 1) + hardware(trainer.device)
            model, history = trainer.run(checkpoint), trainer.history
            description = description.noting(**outcome(history))
            report(Bundle(description, model), history, machine)
            checkpoint.unlink()


def outcome(history: History) -> dict[str, float]:
    """Which epoch was kept, for the metrics and the card. Epoch 0 is the start."""
    return {
        "epochs": len(history.epochs),
        "best_epoch": history.best["epoch"],
        "dev_accuracy": history.best["dev_accuracy"],
    }


def report(bundle: Bundle, history: History, machine: str) -> None:
    bundle.save(common.MODEL)
    common.write_plot("learning", history.epochs)
    metrics = outcome(history) | {"parameters": bundle.parameters}
    if history.start:
        metrics["start_dev_accuracy"] = history.start["dev_accuracy"]
    metrics |= {"temperature": history.temperature} if history.temperature != 1 else {}
    common.write_metrics("train", metrics)
    common.write_metrics(
        "timing", {"train_seconds": round(history.seconds, 1), "hardware": machine}
    )


if __name__ == "__main__":
    common.run(main)
