"""`nli.train`: its target folder, its settings, and its effects on the calling process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file

import nli
from nli.core.processes import usable_cores
from nli.errors import InputError
from nli.pipeline.train import _merged_settings, _save_model
from nli.store.locate import SHIPPED
from nli.store.network import Network
from tests.support.data import toy_rows
from tests.support.workspace import PROJECT

PAIRS = toy_rows("dog cat man woman")


@pytest.mark.parametrize(
    ("target", "message"),
    [("a-file/model", "is a file"), ("new/" + "x" * 300, "cannot be written")],
)
def test_a_target_that_cannot_be_written_is_refused_first(tmp_path, target, message):
    (tmp_path / "a-file").touch()
    with pytest.raises(InputError, match=message):
        nli.train([], tmp_path / target)
    assert [path.name for path in tmp_path.iterdir()] == ["a-file"]


def test_a_thread_trains_into_the_current_folder(tmp_path, monkeypatch, spacy_model):
    monkeypatch.chdir(tmp_path)
    numbered = [(p, h, "v1.0" if label == "entailment" else "rest") for p, h, label in PAIRS]
    settings = {"train.epochs": 1, "data.label_map": {"v1.0": "entailment", "rest": "neutral"}}
    with ThreadPoolExecutor() as pool:
        model = pool.submit(nli.train, numbered, ".", settings=settings).result()
    assert model.labels == ["entailment", "neutral"]
    assert Path.cwd() == tmp_path
    assert {path.name for path in Path().iterdir()} == {
        "README.md",
        "graph.onnx",
        "model.json",
        "weights.safetensors",
    }


def test_a_model_whose_target_is_lost_is_kept_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Network.load(SHIPPED).save(Path("data/model"))
    Path("a-file").touch()
    with pytest.raises(InputError, match="was trained, but could not be saved") as error:
        _save_model(Path("data/model"), tmp_path / "a-file/model")
    [kept] = tmp_path.glob("rhd-nli-model-*/model")
    assert str(kept) in str(error.value) and Network.load(kept)


def test_a_reserved_name_is_never_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ready", "builtin", "snli":
        Path(name).mkdir()
    values = _merged_settings("finetune", {"data.extra": ["snli"]})
    assert values["train"]["start"] == "ready"
    assert (values["vectors"]["source"], values["data"]["extra"]) == ("builtin", ["snli"])
    for start in "./ready", Path("ready"):
        values = _merged_settings("finetune", {"train.start": start})
        assert values["train"]["start"] == str(tmp_path / "ready")


def test_a_label_maps_keys_may_be_numbers_or_hold_dots():
    label_map = {0: "entailment", "v1.0.b": "neutral"}
    for settings in {"data.label_map": label_map}, {"data": {"label_map": label_map}}:
        merged = _merged_settings(None, settings)["data"]["label_map"]
        assert merged == {"0": "entailment", "v1.0.b": "neutral"}


def test_an_error_in_a_stage_reaches_the_caller_with_its_traceback(tmp_path, spacy_model):
    with pytest.raises(InputError, match=r"^dev, row 2: the premise is empty") as error:
        nli.train(PAIRS, tmp_path / "model", dev=[PAIRS[0], (" ", "It runs.", "neutral")])
    assert "prepare.py" in {entry.path.name for entry in error.traceback}


# This script has no `if __name__ == "__main__"`, so a worker process that imported it would run it
# again. It prints the state of its process before and after training.
UNGUARDED_SCRIPT = """
import gc, json, os, random, signal, sys
import numpy, torch
import nli

def print_state():
    state = {
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "handlers": [repr(signal.getsignal(number)) for number in signal.valid_signals()],
        "excepthook": repr(sys.excepthook),
        "collector": [gc.isenabled(), gc.get_threshold()],
        "threads": torch.get_num_threads(),
        "precision": torch.backends.mkldnn.matmul.fp32_precision,
        "gradients": torch.is_grad_enabled(),
        "python random": hash(random.getstate()[1]),
        "numpy random": hash(numpy.random.get_state()[1].tobytes()) + numpy.random.get_state()[2],
        "torch random": hash(torch.get_rng_state().numpy().tobytes()),
    }
    print(json.dumps(state))

pairs, settings = json.load(sys.stdin)
torch.optim.Adam([torch.zeros(1)])  # torch sets an environment variable for its first optimizer.
torch.set_grad_enabled(False)
print_state()
nli.train([tuple(pair) for pair in pairs], "model", settings=settings)
print_state()
"""


@pytest.mark.parametrize("devices", [1, 2])
def test_a_script_trains_without_any_change_to_its_process(tmp_path, devices, spacy_model):
    if devices > (torch.cuda.device_count() or usable_cores()):
        pytest.skip("needs two devices")
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    output = subprocess.check_output(
        [sys.executable, "script.py"],
        input=json.dumps([PAIRS, {"train.epochs": 1, "train.devices": devices}]),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(PROJECT)},
        text=True,
    )
    before, after = map(json.loads, output.splitlines())
    assert after == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "script.py"]


def test_training_works_under_another_default_dtype_and_restores_it(tmp_path, loaded_parser):
    torch.set_default_dtype(torch.float64)
    try:
        nli.train(PAIRS, tmp_path / "model", preset=None, settings={"train.epochs": 1})
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    weights = load_file(tmp_path / "model/weights.safetensors")
    assert {weight.dtype for weight in weights.values()} == {torch.float32}


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigterm_leaves_no_pairs_and_no_process(tmp_path, kill, spacy_model):
    program = (
        f"import nli; nli.train({PAIRS!r}, {str(tmp_path / 'model')!r}, "
        "settings={'train.epochs': 100_000})"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=PROJECT, env=environment, start_new_session=True
    ) as process:
        while not list(tmp_path.glob("*/data/pairs")) and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        kill(process.pid, signal.SIGTERM)
    deadline = time.monotonic() + 60
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert process.returncode == -signal.SIGTERM
    assert children and not any(map(is_running, children))
    # torch itself makes a cache folder there, which holds none of the data.
    assert [path for path in tmp_path.iterdir() if "torchinductor" not in path.name] == []
