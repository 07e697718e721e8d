import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from nli import Predictor
from nli.errors import InputError
from nli.store.locate import SHIPPED, default_model, locate
from tests.support.loopback_hub import files_in, loopback_hub
from tests.support.models import nli_process
from tests.support.tiny_encoder import tiny_classifier
from tests.support.workspace import PROJECT

PAIR = "a dog", "it runs"


def test_the_default_is_ready_only_outside_a_workspace(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    (tmp_path / "dvc.yaml").write_text("stages: {}")
    assert locate(default_model()) == ("ready", SHIPPED)
    shutil.copy(PROJECT / "hub.lock", tmp_path)
    assert default_model() == Path("../../data/model")
    with pytest.raises(InputError, match="There is no model folder"):
        Predictor.load(default_model())


def test_what_could_be_a_path_is_never_looked_for_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    for name in "data/model", "models/typo", "./a/b", "a/b/c", Path("owner/name"):
        assert locate(name).folder == Path(name)


def test_a_folder_named_ready_does_not_hide_the_shipped_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ready").mkdir()
    shipped = locate("ready")
    assert shipped == ("ready", SHIPPED) and not shipped.is_users_folder and not shipped.is_on_hub
    for name in "./ready", Path("ready"):
        assert locate(name) == ("./ready", Path("ready")) and locate(name).is_users_folder


def test_outside_a_workspace_data_model_is_the_default_only_if_it_is_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("data/model")
    folder.mkdir(parents=True)
    assert default_model() == "ready"
    (folder / "model.json").write_text('{"format": "layers-model", "modelTopology": {}}')
    assert default_model() == "ready"
    shutil.copy(SHIPPED / "model.json", folder)
    assert default_model() == folder
    (folder / "weights.safetensors").touch()
    (folder / "model.json").write_text('{"format": 3, "mod')
    with pytest.raises(InputError, match="not a whole model folder"):
        Predictor.load(default_model())


def test_a_classifier_answers_in_our_order_and_cuts_nothing(tmp_path):
    from transformers import pipeline

    folder = tiny_classifier(tmp_path / "c", ["CONTRADICTION", "entailment", "Neutral"])
    model = Predictor.load(folder)
    theirs = pipeline("text-classification", folder)(
        {"text": PAIR[0], "text_pair": PAIR[1]}, top_k=3
    )
    expected = {each["label"].lower(): each["score"] for each in theirs}
    assert model.predict([PAIR])[0].probabilities == pytest.approx(expected, abs=1e-5)
    with pytest.raises(InputError, match="row 2 is longer than the 64 word pieces"):
        model.predict([PAIR, ("o " * 70, "p")])
    with pytest.raises(InputError, match="compares no triplets"):
        model.explain([PAIR])


def test_a_classifier_that_is_unsafe_or_not_whole_is_refused(tmp_path):
    with pytest.raises(InputError, match="has the labels LABEL_0, LABEL_1"):
        Predictor.load(tiny_classifier(tmp_path / "n", ["LABEL_0", "LABEL_1"]))
    folder = Path(tiny_classifier(tmp_path / "c", ["e", "n", "c"]))
    weights = load_file(file := folder / "model.safetensors")
    save_file({k: x.clone() for k, x in weights.items() if "classifier" not in k}, tmp_path / "w")
    torch.save(weights, folder / "pytorch_model.bin")
    (tmp_path / "w").replace(file)
    with pytest.raises(InputError, match="would be random"):
        Predictor.load(folder)
    file.unlink()
    with pytest.raises(InputError, match="a pickle could run code"):
        Predictor.load(folder)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(own))
    with pytest.raises(InputError, match="cannot be loaded"):
        Predictor.load(folder)
    assert not (tmp_path / "ran").exists()


def test_one_of_our_folders_comes_from_a_hub(model_folder, loaded_parser, tmp_path):
    """The hub is on loopback, and Hugging Face's own client talks to it."""
    with loopback_hub(tmp_path) as hub:
        name = hub.publish("owner/model", files_in(model_folder) | {"code.py": b""})
        arguments = "predict", "--model", name, "-p", PAIR[0], "-h", PAIR[1]
        result = nli_process(*arguments, env=hub.environment)
    assert f"Model: {name} (rhd)" in result.stderr and "code.py" not in hub.fetched
    expected = Predictor.load(model_folder).predict([PAIR])[0].probabilities
    assert json.loads(result.stdout)["probabilities"] == pytest.approx(expected, abs=1e-6)
