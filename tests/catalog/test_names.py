import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from nli import Predictor
from nli.catalog.names import SHIPPED, default_model, locate
from nli.errors import InputError
from tests.support.models import nli_process
from tests.support.tiny_encoder import tiny_classifier
from tests.support.workspace import PROJECT

PAIR = "a dog", "it runs"
COMMIT = "3" * 40


def test_the_default_is_ready_only_outside_a_workspace(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    (tmp_path / "dvc.yaml").write_text("stages: {}")
    assert locate(default_model()) == ("ready", SHIPPED)
    shutil.copy(PROJECT / "dvc.yaml", tmp_path)
    assert default_model() == Path("../../data/model")
    with pytest.raises(InputError, match="There is no model folder"):
        Predictor.load(default_model())


def test_what_could_be_a_path_is_never_looked_for_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "models", "ready":
        Path(name).mkdir()
    for name in "data/model", "models/typo", "./a/b", "a/b/c", "ready", Path("owner/name"):
        assert locate(name).folder == Path(name)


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
    files = {x.name: x.read_bytes() for x in model_folder.iterdir()} | {"code.py": b""}
    hashes, asked = {name: hashlib.sha1(body).hexdigest() for name, body in files.items()}, []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path.partition("?")[0].split("/")[-1])
            tree = [
                {"type": "file", "path": x, "size": len(files[x]), "oid": hashes[x]} for x in files
            ]
            about = {
                "id": "owner/model",
                "sha": COMMIT,
                "siblings": [{"rfilename": x} for x in files],
            }
            listing = json.dumps(tree if "/tree/" in self.path else about).encode()
            if (body := listing if self.path.startswith("/api/") else files.get(name)) is None:
                return self.send_error(404)
            self.send_response(200)
            headers = {
                "X-Repo-Commit": COMMIT,
                "ETag": hashes.get(name),
                "Content-Length": len(body),
            }
            for key, value in headers.items():
                self.send_header(key, str(value))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        name = f"owner/model@{COMMIT}"
        result = nli_process(
            "predict", "--model", name, "-p", PAIR[0], "-h", PAIR[1], env=os.environ | hub
        )
        server.shutdown()
    assert f"Model: {name} (rhd)" in result.stderr and "code.py" not in asked
    expected = Predictor.load(model_folder).predict([PAIR])[0].probabilities
    assert json.loads(result.stdout)["probabilities"] == pytest.approx(expected, abs=1e-6)
