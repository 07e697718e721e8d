"""The train stage: train a model, and save the weights of the epoch that is best on dev.

The model is trained from scratch, unless `train.start` names a model to fine-tune, which the code
calls `start`. An interrupted run resumes from its last checkpoint.

This stage also runs on GPU machines that have little more than torch installed, so nothing that
it imports may import pyarrow, pandas, spaCy or DVC.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from nli.core.device import best_device, describe_hardware
from nli.core.files import fingerprint
from nli.core.processes import Ranks, process_group
from nli.core.progress import say
from nli.corpus.roles import EDITS, NEAR_MISSES, TRAIN
from nli.models.arcs.model import Arcs
from nli.pipeline.params import Params
from nli.pipeline.release import import_path_environment, source_files
from nli.pipeline.workspace import Workspace
from nli.store.description import Description
from nli.store.graph import GraphFile
from nli.store.model import Model
from nli.store.network import Network
from nli.store.opening import open_model
from nli.text.arrays import EDIT, NEAR_MISS, WRITTEN, Arrays, Features
from nli.training.assemble import assemble
from nli.training.launch import launch
from nli.training.premise_length import longest_whole_premise
from nli.training.start import describe_fine_tuned
from nli.training.trainer import History

# The code, within the package, that determines the trained weights. After an edit to any of it,
# training starts again and does not resume from a checkpoint.
TRAINING_CODE = "text/arrays.py", "nn", "models", "store", "training", "pipeline/stages/train.py"
EXPORT_LIBRARIES = "onnx", "onnxruntime", "onnxscript"


def run(params: Params, workspace: Workspace) -> None:
    """Train the model that `params` describes, and save it to `workspace.model`.

    If `train.devices` is above 1, this starts that many processes with torchrun and waits for
    them. Each of them runs this stage as a command, and so reads `workspace.params_file`.
    """
    params = params.pinned(workspace.hub_lock)  # This fixes the commit of any hub encoder.
    if params.train.devices > 1 and Ranks.current().world_size == 1:
        environment = workspace.stage_environment() | import_path_environment()
        launch("nli.stages.train", params.train.devices, workspace.root, environment)
        return
    with process_group("nccl" if best_device().type == "cuda" else "gloo") as ranks:
        _train(params, workspace, ranks)


def _train(params: Params, workspace: Workspace, ranks: Ranks) -> None:
    """Do this process's part of the training. The process of rank 0 writes the outputs."""
    checkpoint = _checkpoint_path(params, workspace, ranks)
    features = Features.load(workspace.training_features)
    features.splits[TRAIN] = _selected_training_data(features.splits[TRAIN], params)
    start = None
    if params.train.start:
        start = open_model(
            params.train.start, lock=workspace.hub_lock, label_map=params.data.label_map
        )
    description = _describe_model(features, start, params)
    trainer = assemble(features, description, params.train, start)
    del features, start  # This frees memory: the trainer has its own copies, on its device.
    if ranks.rank != 0:
        trainer.run(checkpoint)
        return

    # Two identical runs share a checkpoint, so the second waits for the first to finish.
    with FileLock(checkpoint.with_suffix(".lock")):
        machine = describe_hardware(trainer.device)
        if ranks.world_size > 1:
            machine = f"{ranks.world_size} x {machine}"
        module = trainer.run(checkpoint)
        network = Network(description.with_training_facts(**_best_epoch(trainer.history)), module)
        graph = _export(network, params, workspace)
        network.save(workspace.model, graph)
        _write_metrics(trainer.history, network.parameters, graph, machine, workspace)
        checkpoint.unlink()


def _export(network: Network, params: Params, workspace: Workspace) -> GraphFile | None:
    """Return the ONNX graph of an arcs model. Other architectures have none."""
    if not isinstance(network.module, Arcs):
        return None
    if missing := [name for name in EXPORT_LIBRARIES if not find_spec(name)]:
        say(
            f"The model is saved without an ONNX graph, because this machine lacks "
            f"{', '.join(missing)}. It will run on torch, which is slower."
        )
        return None
    from nli.training.export.choose import export_graph  # The ONNX libraries are slow to import.

    say("Exporting the model as an ONNX graph.")
    splits = Features.load(workspace.training_features).splits
    train = _selected_training_data(splits.pop(TRAIN), params)
    return export_graph(network.module, network.description, train, list(splits.values()))


def _checkpoint_path(params: Params, workspace: Workspace, ranks: Ranks) -> Path:
    """Name the checkpoint by a hash of everything that affects the weights.

    A run therefore resumes only from a checkpoint with the same settings, data and code.
    """
    key = fingerprint(
        params.model.model_dump(),
        params.train.model_dump(exclude={"checkpoint_seconds"}),
        params.supervision,  # the settings of the generated pairs and of the teacher
        params.data.label_map,
        ranks.world_size,
        sorted([*workspace.training_features.iterdir(), *workspace.encoder_source.glob("*")]),
        source_files(*TRAINING_CODE),
        torch.__version__,
    )
    return workspace.work / "train" / f"{key}.pt"


def _selected_training_data(train: Arrays, params: Params) -> Arrays:
    """Drop the generated pairs and the teacher's probabilities, unless `params` asks for them.

    All runs of a study share one set of arrays, and some of them train without these additions.
    """
    sources = [WRITTEN]  # These are the pairs that people wrote for a corpus.
    if params.augment.edits:
        sources.append(EDIT)
    if params.augment.near_misses:
        sources.append(NEAR_MISS)
    return train.supervised(sources, bool(params.teacher.model))


def _describe_model(features: Features, start: Model | None, params: Params) -> Description:
    """Return the content of the new model's `model.json`, apart from the results of training."""
    if start is None:
        description = Description.of(features, params.model)
    else:
        description = describe_fine_tuned(start, features, params.model.dropout)
    if params.train.long_premises == "evidence":
        words = longest_whole_premise(features.splits[TRAIN], start)
        description = description.model_copy(update={"whole_premise_words": words})

    # The model card credits only the data and the teacher that this run really uses.
    data = dict(description.training.get("data", {}))
    if not params.augment.edits:
        data.pop(EDITS, None)
    if not params.augment.near_misses:
        data.pop(NEAR_MISSES, None)
    teacher = description.training.get("teacher") if params.teacher.model else None
    settings = {
        "augment": params.augment.model_dump(),
        "train": params.train.model_dump(exclude={"checkpoint_seconds", "start"}),
    }
    return description.with_training_facts(data=data, teacher=teacher, settings=settings)


def _best_epoch(history: History) -> dict[str, float]:
    """Say which epoch was kept, for the metrics and the model card. 0 means no epoch helped."""
    return {
        "epochs": len(history.epochs),
        "best_epoch": history.best["epoch"],
        "dev_accuracy": history.best["dev_accuracy"],
    }


def _write_metrics(
    history: History, parameters: int, graph: GraphFile | None, machine: str, workspace: Workspace
) -> None:
    workspace.write_plot("learning", history.epochs)
    metrics: dict[str, Any] = {**_best_epoch(history), "parameters": parameters}
    if graph:
        metrics["graph"] = graph.precision
    if history.start:
        metrics["start_dev_accuracy"] = history.start["dev_accuracy"]
    if history.temperature != 1:  # `train.calibrate` has divided the logits by it.
        metrics["temperature"] = history.temperature
    workspace.write_metrics("train", metrics)
    timing = {"train_seconds": round(history.seconds, 1), "hardware": machine}
    workspace.write_metrics("timing", timing)
