"""Premises that are much longer than a model was trained on, in prediction and in the pipeline."""

import pandas as pd
import pytest

from nli import Predictor
from nli.errors import InputError
from nli.pipeline.params import preset_params
from nli.store.opening import open_model
from nli.training.premise_length import longest_whole_premise
from tests.support.data import json_lines, random_arrays, toy_rows
from tests.support.documents import filler
from tests.support.workspace import PROJECT, ScratchProject

FACT = "The  baker\u200b has no\r\ndog."
LONG = f" {filler(1500)}\n\n{FACT} {filler(1500, seed=1)}"


def test_a_long_premise_is_judged_by_its_evidence_which_is_shown_as_it_was_given():
    model = Predictor.load("ready")
    pairs = [(LONG, "The baker has a dog."), (LONG, "The baker has no dog."), (FACT, "It rains.")]
    false, true, short = model.predict(pairs)
    assert (false.label, true.label, short.evidence) == ("contradiction", "entailment", [])
    assert [each.text for each in false.evidence if each.decisive] == [FACT]
    assert all(LONG[each.start : each.end] == each.text for each in false.evidence)
    [explanation] = model.explain(pairs[:1])
    assert explanation.premise.text == "The baker has no dog."
    assert explanation.probabilities == pytest.approx(false.probabilities, abs=0.01)
    assert "evidence" in model.predict_frame(pairs)
    assert "evidence" not in model.predict_frame(pairs[2:])


def test_reading_whole_can_be_asked_for_and_is_what_stored_models_do(tmp_path):
    whole = Predictor.load("ready", long_premises="whole")
    assert whole.predict([(filler(200), "A barn stands.")])[0].evidence == []
    with pytest.raises(InputError, match="the limit is 1,000"):
        whole.predict([(LONG, "A barn stands.")])
    assert open_model(PROJECT / "tests/stored/3/arcs").whole_premise_words is None


def test_the_papers_presets_read_whole_and_the_others_do_not():
    for name in "snli", "snli-cpu", "multinli", "xnli", "cbimpm", "bimpm", "esim", "decomposable":
        assert preset_params(name).train.long_premises == "whole"
    for name in "ready", "finetune", "sample":
        assert preset_params(name).train.long_premises == "evidence"


def test_the_limit_follows_the_training_data_and_the_starting_model():
    short, long = random_arrays(0), random_arrays(0, lengths=[200, 3] * 5)
    ready = open_model("ready")
    assert (longest_whole_premise(short, None), longest_whole_premise(long, ready)) == (60, 300)
    assert longest_whole_premise(short, ready) == ready.whole_premise_words > 60


def test_the_evaluate_stage_agrees_with_predict(tmp_path):
    workspace = ScratchProject.of_checkout(tmp_path, "sample", {"data.corpus": "folder"})
    test = [(f"{filler(90, k)}\n{p}", h, label) for k, (p, h, label) in enumerate(toy_rows("fox"))]
    splits = {"train": toy_rows("dog cat"), "dev": toy_rows("bird"), "test": test + toy_rows("hen")}
    for name, rows in splits.items():
        (workspace.root / f"data/user/{name}.jsonl").write_text(json_lines(rows))
    workspace.stages()
    staged = pd.read_parquet(workspace.root / "data/predictions/test.parquet")["p_entailment"]
    pairs = [row[:2] for row in splits["test"]]
    default, whole = (
        Predictor.load(workspace.root / "data/model", long_premises=way).predict_frame(pairs)
        for way in (None, "whole")
    )
    assert list(staged) == pytest.approx(list(default["p_entailment"]), abs=1e-5)
    assert list(staged) != pytest.approx(list(whole["p_entailment"]), abs=1e-5)
