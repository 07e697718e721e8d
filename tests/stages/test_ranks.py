"""Training and parsing in two CPU processes under torchrun, which calls each process a rank."""

import re
import subprocess
import sys
import time
from dataclasses import replace

import pandas as pd
import psutil
import pytest
import torch
from safetensors.torch import load_file

from nli.core.processes import usable_cores
from nli.pipeline.params import apply_preset
from tests.support.data import json_lines, random_features, toy_rows
from tests.support.workspace import ScratchProject

pytestmark = pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
TRAIN = f"{sys.executable} -m stages.train"
# 145 pairs in batches of 9: the ranks get 5 and 4, and one gets nothing of the last batch.
SETTINGS = {
    "train.batch_size": 9,
    "train.budget": 80,
    "train.optimizer": "adadelta",
    "train.eps": 1.0,
    "train.checkpoint_seconds": 0,
}


@pytest.fixture
def workspace(tmp_path):
    workspace = ScratchProject.of_checkout(tmp_path, "sample", SETTINGS, CUDA_VISIBLE_DEVICES="")
    random_features(145).save(tmp_path / "data/features/training")
    return workspace


def weights_and_curves(workspace):
    """Return the trained weights, and the table of losses and accuracies by epoch."""
    curves = pd.read_csv(workspace.root / "metrics/plots/learning.csv")
    return load_file(workspace.root / "data/model/weights.safetensors"), torch.tensor(curves.values)


def test_two_ranks_give_the_same_weights_and_scores_as_one(workspace):
    workspace.stages("train")
    alone = weights_and_curves(workspace)
    workspace.set({"train.devices": 2})
    workspace.run(TRAIN)
    torch.testing.assert_close(weights_and_curves(workspace), alone, rtol=0, atol=1e-5)


def test_a_killed_run_leaves_no_rank_and_resumes_to_the_same_weights(workspace):
    workspace.set({"train.devices": 2, "model.dropout": 0.2, "train.epochs": 4})
    with subprocess.Popen(TRAIN.split(), cwd=workspace.root, env=workspace.environment) as process:
        while not list(workspace.root.glob("data/work/train/*.pt")) and process.poll() is None:
            time.sleep(0.02)
        [torchrun] = psutil.Process(process.pid).children()
        ranks = torchrun.children()
        process.kill()
    _, remaining = psutil.wait_procs([torchrun, *ranks], timeout=3)
    assert len(ranks) == 2 and all(child.status() == psutil.STATUS_ZOMBIE for child in remaining)
    assert not (workspace.root / "data/model").exists()

    assert "Resuming at step" in workspace.run(TRAIN)
    resumed = weights_and_curves(workspace)
    assert "Resuming" not in workspace.run(TRAIN)
    torch.testing.assert_close(resumed, weights_and_curves(workspace), rtol=0, atol=0)


def test_ranks_divide_the_parse(workspace, spacy_model):
    for split in ("train", "dev"):
        (workspace.root / f"data/user/{split}.jsonl").write_text(
            json_lines(toy_rows("dog cat fox"))
        )
    workspace.set({"data.corpus": "folder"})
    workspace.stages("download", "prepare", "translate")
    rendezvous = "--rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    workspace.environment["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    output = workspace.run(f"torchrun {rendezvous} --nproc-per-node 2 -m stages.parse")
    texts_by_rank = [int(count) for count in re.findall(r"Parsed (\d+) texts", output)]
    assert len(texts_by_rank) == 2 and min(texts_by_rank) > 0 and sum(texts_by_rank) == 15
    assert pd.read_parquet(workspace.root / "data/triplets.parquet").text_id.nunique() == 15


def test_two_ranks_keep_a_start_that_no_epoch_beats(workspace):
    features = random_features(40)
    train = features.splits["train"]
    features.splits["dev"] = train
    features.save(workspace.root / "data/features/training")
    workspace.set({"train.optimizer": "adam", "train.eps": 1e-8, "train.epochs": 15})
    workspace.stages("train")
    start, _ = weights_and_curves(workspace)
    (workspace.root / "data/model").rename(workspace.root / "start")

    features.splits["train"] = replace(train, label=(train.label + 1) % 3)
    features.save(workspace.root / "data/features/training")
    apply_preset("finetune", workspace.root / "params.yaml")
    workspace.set({"train.start": "start", "train.devices": 2, "train.epochs": 2, "train.lr": 0.05})
    workspace.run(TRAIN)
    assert workspace.metrics("train")["best_epoch"] == 0
    torch.testing.assert_close(weights_and_curves(workspace)[0], start, rtol=0, atol=0)
