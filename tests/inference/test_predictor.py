import itertools
import multiprocessing
import shutil
import subprocess
import sys

import pytest

from nli import Predictor
from nli.core.download import DownloadSettings
from nli.errors import InputError
from nli.inference.runner import PAIRS_AT_ONCE
from nli.inference.source import InputPair
from nli.text.syntax.parsers import ParserModel
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from tests.support.data import glove_text, toy_rows
from tests.support.models import save_model
from tests.support.variants import VARIANTS

pytestmark = pytest.mark.usefixtures("loaded_parser")
PAIRS = [row[:2] for row in toy_rows("dog woman")]


def probabilities(predictions):
    return [share for each in predictions for share in each.probabilities.values()]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_model_scores_raw_text_alike_alone_and_among_others(variant, spacy_model, tmp_path):
    model = Predictor.load(save_model(tmp_path / "m", spacy_model, variant))
    together = model.predict(PAIRS)
    alone = [model.predict([(f" {p}\n", h)])[0] for p, h in PAIRS]
    assert len(set(probabilities(together))) > 3
    assert probabilities(alone) == pytest.approx(probabilities(together), abs=1e-5)
    assert all(x.probabilities[x.label] == max(x.probabilities.values()) for x in together)


HOST = """
import os, signal, sys, numpy, torch
def state():
    handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), sys.excepthook
    random = torch.get_rng_state().tolist(), numpy.random.get_state()[1].tolist()
    settings = torch.get_num_threads(), torch.backends.mkldnn.matmul.fp32_precision
    return handlers, random, settings, {k: v for k, v in os.environ.items() if "KMP" not in k}
before = state()
import nli, nli.cli.app, nli.inference.labelled_file
model = nli.Predictor.load(sys.argv[1], device="cpu")
model.predict([("A dog runs.", "It moves.")])
assert state() == before and not nli.core.device._reuse_freed_memory.cache_info().misses
print(*sys.modules)
"""


def test_predicting_leaves_its_host_alone_and_imports_only_what_it_needs(model_folder):
    loaded = subprocess.check_output([sys.executable, "-c", HOST, model_folder], text=True).split()
    others = "dvc matplotlib openpyxl pooch rattler sacrebleu scipy.stats stanza transformers"
    assert "spacy" in loaded and not set(others.split()) & set(loaded)


def test_a_device_that_cannot_be_used_is_refused(model_folder):
    assert Predictor.load(model_folder, device="meta").runner.model.network.module.root.is_meta
    with pytest.raises(InputError, match="The device cuda:99 cannot be used"):
        Predictor.load(model_folder, device="cuda:99")


def test_an_endless_stream_is_read_a_part_at_a_time(model_folder):
    numbers = itertools.count()
    predictions = Predictor.load(model_folder).runner.predictions(
        InputPair("a", "b", str(k)) for k in numbers
    )
    assert [pair.place for pair, _ in itertools.islice(predictions, 3)] == ["0", "1", "2"]
    assert next(numbers) == PAIRS_AT_ONCE


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (("ab", "cd"), "Pass a list of"),
        ([("a", "b"), ("a", " ")], "row 2: the hypothesis is empty"),
        ([("a " * 1001, "b")], "row 1: the premise has 1,001 words"),
        ([("a, " * 200, "b, " * 200)], "row 1: 400 by 400 words"),
    ],
)
def test_bad_pairs_are_explained(model_folder, pairs, message):
    with pytest.raises(InputError, match=message):
        Predictor.load(model_folder).predict(pairs)


def test_a_users_vectors_travel_in_the_model_folder(spacy_model, tmp_path, monkeypatch):
    file = tmp_path / "mine.txt"
    file.write_text(glove_text(["the", "dog"]))
    identity = VectorSource(VectorSettings(source=str(file)), DownloadSettings()).identity
    folder = save_model(tmp_path / "m", spacy_model, vectors=identity, vector_width=8)

    def move_to(machine):
        (tmp_path / machine).mkdir()
        (tmp_path / machine / "spacy").symlink_to(spacy_model.folder.parents[1])
        monkeypatch.setenv("NLI_CACHE", str(tmp_path / machine))

    move_to("first")
    expected = Predictor.load(folder, vectors=file).predict(PAIRS)
    move_to("second")
    with pytest.raises(InputError, match=r"needs the vectors in 'mine\.txt'"):
        Predictor.load(folder)
    (folder / "mine.txt").write_text(glove_text(["the", "dog"], seed=1))
    with pytest.raises(InputError, match="differs from"):
        Predictor.load(folder)
    shutil.copy(file, folder)
    assert Predictor.load(folder).predict(PAIRS) == expected


def test_another_parser_is_never_swapped_in(spacy_model, tmp_path):
    other = ParserModel("spacy", tmp_path, spacy_model.identity | {"checksum": "0"})
    with pytest.raises(InputError, match="trained with other spacy models"):
        Predictor.load(save_model(tmp_path / "m", other))


def test_pairs_in_another_language_are_scored_as_their_translations(model_folder):
    model = Predictor.load(model_folder, language="DE", translator="google/flan-t5-small")
    [found] = model.predict([("Das Haus ist groß.", "Das Haus ist klein.")])
    english = found.translation["premise"], found.translation["hypothesis"]
    assert all("house" in text for text in english) and found.translation["fault"] is None
    assert found.probabilities == Predictor.load(model_folder).predict([english])[0].probabilities


def test_workers_give_the_same_answers_in_order_and_pass_on_a_refusal(model_folder, monkeypatch):
    monkeypatch.setattr("nli.inference.runner.PAIRS_AT_ONCE", 1)
    alone, shared = (Predictor.load(model_folder, workers=k) for k in (1, 2))
    assert shared.predict(PAIRS * 2) == alone.predict(PAIRS * 2)
    with pytest.raises(InputError, match="row 7: 400 by 400 words"):
        shared.predict([*PAIRS, ("a, " * 200, "b, " * 200), *PAIRS])
    assert not multiprocessing.active_children()
