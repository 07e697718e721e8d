"""One Predictor in several threads and processes."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import datasets
import pytest

from nli.errors import InputError
from nli.predictor import Predictor
from tests.support.models import save_model

PAIR = "A girl reads a book.", "A child reads."


@pytest.mark.parametrize("shipped", [False, True])
def test_threads_get_the_answers_of_one_thread(model_folder, loaded_parser, shipped):
    model = Predictor.load("ready" if shipped else model_folder)
    jobs = [
        [(f"The w{j}x{k} sees a dog.", f"A v{j}x{k} runs.") for k in range(40)] for j in range(24)
    ]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(model.predict, jobs))
    assert together == list(map(model.predict, jobs))


def test_a_pickle_loads_the_same_model_from_any_folder(model_folder, loaded_parser, tmp_path):
    with chdir(model_folder.parent):
        model = Predictor.load(model_folder.name, language="en")
    with chdir(tmp_path):
        copy = pickle.loads(pickle.dumps(model))
    assert copy.predict([PAIR]) == model.predict([PAIR]) and copy.runner.language == "en"


def test_a_dataset_maps_with_it_and_never_reuses_older_answers(
    model_folder, spacy_model, loaded_parser, tmp_path
):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    datasets.Dataset.from_dict({"premise": PAIR[:1], "hypothesis": PAIR[1:]}).save_to_disk(
        tmp_path / "pairs"
    )

    def mapped(model):
        def label(batch):
            return {"p": [x.probabilities["neutral"] for x in model.predict(dict(batch))]}

        return datasets.load_from_disk(tmp_path / "pairs").map(label, batched=True)["p"][0]

    old = Predictor.load(folder)
    before = mapped(old)
    save_model(folder, spacy_model, {"window": 0})
    new = Predictor.load(folder)
    assert before != mapped(new) == new.predict([PAIR])[0].probabilities["neutral"]
    with pytest.raises(InputError, match="has changed since"):
        pickle.loads(pickle.dumps(old))


def test_workers_and_the_device_are_both_heeded(nli, model_folder, monkeypatch):
    pair = "-p", PAIR[0], "-h", PAIR[1]
    with pytest.raises(InputError, match="The device nowhere cannot be used"):
        nli("predict", *pair, "--device", "nowhere")
    with pytest.raises(InputError, match="Workers run on the CPU"):
        nli("predict", *pair, "--device", "meta", "--workers", 2)
    monkeypatch.setattr("nli.core.device.gpu_count", lambda: 1)
    assert nli("predict", *pair, "--device", "cpu")
    assert Predictor.load(model_folder, workers=2).runner.workers == 2
