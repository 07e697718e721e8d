"""Downloading hub models with Hugging Face's own client, from a stand-in hub on loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
import torch
from safetensors.torch import load_file

from nli.core.hub.download import pinned_name
from nli.errors import InputError
from tests.support.loopback_hub import files_in, loopback_hub
from tests.support.tiny_architectures import tiny_architecture

# The client reads its settings at import, so it runs in a process of its own. This program
# evaluates each line of its input, and prints the value or the message of the `InputError`.
PROGRAM = """
import sys
from pathlib import Path
from nli.core.hub.download import pinned_name
from nli.core.hub.loading import load_model, load_pretrained
from nli.errors import InputError
from nli.store.locate import locate
from nli.store.opening import open_model as classifier
from nli.text.encode_pairs import TextPair

for line in sys.stdin:
    try:
        print(eval(line), flush=True)
    except InputError as error:
        print(error, flush=True)
"""
UNNEEDED = {
    "checkpoint-500/config.json": b"{}",
    "checkpoint-500/model.safetensors": b"older weights",
    "onnx/tokenizer.json": b"{}",
    "pytorch_model.bin": b"a pickle",
    "code.py": b"",
}


@contextmanager
def client(hub, folder):
    """Yield a function that evaluates a line in another process, which must leave stderr empty."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    options["env"] = hub.environment | {"NLI_CACHE": str(folder / "cache")}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([sys.executable, "-c", PROGRAM], stderr=log, **options) as process,
    ):

        def evaluate(line):
            print(line, file=process.stdin, flush=True)
            answer = process.stdout.readline().strip()
            assert (folder / "log").read_text() == ""
            return answer

        yield evaluate


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    with loopback_hub(folder) as hub, client(hub, folder) as evaluate:
        yield hub, evaluate


@pytest.fixture
def hub(session):
    session[0].fetched.clear()
    return session[0]


@pytest.fixture
def evaluate(session):
    return session[1]


def bert(width):
    return {"config.json": json.dumps({"model_type": "bert", "hidden_size": width}).encode()}


def test_a_model_stays_at_the_revision_first_fetched(hub, evaluate, tmp_path):
    def load(lock):
        name = evaluate(f"pinned_name('owner/moving', 'encoder', Path('{tmp_path / lock}'))")
        return name, evaluate(f"load_pretrained('AutoConfig', '{name}', 'encoder').hidden_size")

    first = hub.publish("owner/moving", bert(12))
    assert load("first.lock") == (first, "12")
    second = hub.publish("owner/moving", bert(24))
    assert load("second.lock") == (second, "24")
    assert load("first.lock") == (first, "12")


def test_a_classifier_fetches_only_what_it_needs_and_only_once(hub, evaluate, tmp_path):
    files = files_in(tiny_architecture(tmp_path, "bert"))
    hub.publish("owner/nli", files | UNNEEDED)
    evaluate("classifier('owner/nli').labels")
    assert hub.fetched == {"config.json"}

    predict = "classifier('owner/nli').probabilities([TextPair('a', 'b', '')]).tolist()"
    answer = evaluate(predict)
    assert sum(json.loads(answer)[0]) == pytest.approx(1) and hub.fetched == set(files)
    assert evaluate("sorted(file.name for file in locate('owner/nli').files)") == str(sorted(files))

    hub.requests.clear()
    assert evaluate(predict) == answer and hub.requests == []


def test_only_a_teacher_is_looked_for_on_the_hub_without_an_owner(hub, evaluate):
    assert evaluate("locate('old-nli').folder") == "old-nli" and hub.requests == []
    assert "The teacher old-nli" in evaluate("locate('old-nli', role='teacher')") and hub.requests


def test_a_classifier_of_other_labels_is_refused_before_its_weights(hub, evaluate, tmp_path):
    folder = tiny_architecture(tmp_path, "bert", id2label={0: "good", 1: "bad"})
    hub.publish("owner/sentiment", files_in(folder))
    assert "has the labels good, bad" in evaluate("classifier('owner/sentiment')")
    assert hub.fetched == {"config.json"}


def test_a_pickle_is_fetched_for_an_encoder_but_never_for_a_classifier(hub, evaluate, tmp_path):
    weights = tmp_path / "model.safetensors"
    tiny_architecture(tmp_path, "bert")
    torch.save(load_file(weights), tmp_path / "pytorch_model.bin")
    weights.unlink()
    name = hub.publish("owner/pickled", files_in(tmp_path))
    assert "a pickle could run code" in evaluate(f"classifier('{name}').transformer")
    assert "pytorch_model.bin" not in hub.fetched
    assert evaluate(f"load_model('AutoModel', '{name}', 'encoder').config.hidden_size") == "16"


def test_one_of_our_folders_comes_with_its_encoder(hub, evaluate):
    needed = ["model.json", "weights.safetensors", "encoder/config.json", "encoder/tokenizer.json"]
    hub.publish("owner/ours", dict.fromkeys(needed, b"{}") | UNNEEDED)
    assert evaluate("len(locate('owner/ours').files)") == "4" and hub.fetched == set(needed)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("owner/gated", "it is gated. Ask for access"),
        ("owner/open@v9", "no such revision of it. Name an existing"),
        (f"owner/open@{'9' * 40}", "no such revision of it. Name an existing"),
        ("owner/absent", "no public model of that name on the hub. Check the name"),
        ("owner/empty", "it has no config.json"),
    ],
)
def test_a_refusal_gives_the_cause_and_the_remedy(hub, evaluate, name, words):
    hub.publish("owner/open", bert(12))
    hub.publish("owner/gated", bert(12))
    hub.publish("owner/empty", {"README.md": b"Soon."})
    hub.gated.add("owner/gated")
    assert words in evaluate(f"locate('{name}')")


def test_without_a_network_a_cached_model_opens_and_another_is_refused(tmp_path):
    with loopback_hub(tmp_path) as hub, client(hub, tmp_path) as evaluate:
        name = hub.publish("owner/model", bert(12))
        assert evaluate("locate('owner/model').name") == name
        hub.shutdown()
        hub.server_close()
        assert evaluate("locate('owner/model').name") == name
        assert "could not be reached. Check the network" in evaluate("locate('owner/other')")


def test_a_cache_that_cannot_be_written_serves_its_pins_and_is_named_otherwise(cache):
    cache.mkdir()
    (cache / "locks").touch()  # A file in the folder's place stops even root from writing.
    (cache / "hub.lock").write_text(f"owner/model {'1' * 40}\n")
    assert pinned_name("owner/model", "model") == f"owner/model@{'1' * 40}"
    with pytest.raises(InputError, match=f"The cache {cache} cannot be written.*NLI_CACHE"):
        pinned_name("owner/other", "model")


def test_an_unusable_lock_file_is_not_blamed_on_the_cache(cache, tmp_path):
    (lock := tmp_path / "hub.lock").mkdir()
    with pytest.raises(InputError, match=f"cannot be recorded in {lock}"):
        pinned_name("owner/model", "model", lock)
