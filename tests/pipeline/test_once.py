"""`nli.train`: its target, its settings, and what it leaves behind."""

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

import nli
from nli.errors import InputError
from nli.pipeline.train import _values
from nli.store.locate import SHIPPED
from nli.store.network import Bundle
from stages.once import deliver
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
    assert {x.name for x in Path().iterdir()} == {"README.md", "model.json", "weights.safetensors"}


def test_a_model_whose_target_is_lost_is_kept_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Bundle.load(SHIPPED).save(Path("data/model"))
    Path("a-file").touch()
    with pytest.raises(InputError, match="was trained, but could not be saved") as error:
        deliver(tmp_path / "a-file/model")
    [kept] = tmp_path.glob("rhd-nli-model-*/model")
    assert str(kept) in str(error.value) and Bundle.load(kept)


def test_a_reserved_name_is_never_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ready", "spacy", "snli":
        Path(name).mkdir()
    values = _values("finetune", {"data.extra": ["snli"]})
    assert values["train"]["start"] == "ready"
    assert (values["vectors"]["source"], values["data"]["extra"]) == ("spacy", ["snli"])
    for start in "./ready", Path("ready"):
        values = _values("finetune", {"train.start": start})
        assert values["train"]["start"] == str(tmp_path / "ready")


def test_a_label_maps_keys_may_be_numbers_or_hold_dots():
    label_map = {0: "entailment", "v1.0.b": "neutral"}
    for settings in {"data.label_map": label_map}, {"data": {"label_map": label_map}}:
        found = _values(None, settings)["data"]["label_map"]
        assert found == {"0": "entailment", "v1.0.b": "neutral"}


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
    assert [x for x in tmp_path.iterdir() if not x.name.startswith("torchinductor")] == []
