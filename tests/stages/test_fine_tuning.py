"""Fine-tuning through the pipeline. The start is the model that `train.start` names."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import torch

import nli
from nli.errors import InputError
from nli.nn.output import output_weights
from nli.nn.scoring import predict_logits
from nli.pipeline.params import apply_preset
from nli.store.locate import locate
from nli.store.network import Network, dataset_for
from nli.store.opening import open_model
from nli.training.start import build_from_start, describe_fine_tuned
from tests.support.data import random_features, toy_rows
from tests.support.files import table, write
from tests.support.models import save_model
from tests.support.tiny_encoder import tiny_classifier
from tests.support.variants import VARIANTS
from tests.support.workspace import ScratchProject

pytestmark = pytest.mark.usefixtures("loaded_parser")


@pytest.fixture
def workspace(tmp_path):
    workspace = ScratchProject.of_checkout(tmp_path / "w", "sample", {})
    apply_preset("finetune", workspace.root / "params.yaml")
    splits = {"train": "dog cat man", "dev": "bird", "test": "horse fox"}
    write(
        workspace.root,
        {f"data/user/{split}.csv": table(toy_rows(nouns)) for split, nouns in splits.items()},
    )
    return workspace


@pytest.mark.parametrize("kind", ["ready", "encoder", "classifier"])
def test_a_run_starts_from_any_model_and_reports_before_and_after(
    workspace, kind, spacy_model, tmp_path
):
    start = {
        "ready": lambda: "ready",
        "encoder": lambda: str(save_model(tmp_path / "m", spacy_model, {"encoder": "tiny"})),
        "classifier": lambda: tiny_classifier(tmp_path / "m", ["c", "e", "n"]),
    }[kind]()
    workspace.set(
        {"train.start": start, "train.epochs": 1, "train.lr": 1e-9, "train.encoder_lr": 1e-9}
    )
    assert "before fine-tuning" in workspace.stages()
    pairs = pd.read_csv(workspace.root / "data/user/test.csv")
    old, new = (nli.Predictor.load(name) for name in (start, workspace.root / "data/model"))
    # The shipped graph is in int8, but so small a dev set gets a graph in float32.
    expected, found = (model.predict_frame(pairs).filter(regex="^p_") for model in (old, new))
    pd.testing.assert_frame_equal(found, expected, atol=0.1 if kind == "ready" else 1e-4)
    assert workspace.metrics("train").get("graph") == ("float32" if kind == "ready" else None)
    assert workspace.metrics("evaluate")["test"]["accuracy_before"] == round(
        old.evaluate(pairs)["accuracy"], 6
    )
    card = (workspace.root / "data/model/README.md").read_text()
    assert f"It started from `{Path(start).name}`" in card
    assert tempfile.gettempdir() not in card


@pytest.mark.parametrize("new_inputs", [False, True])
def test_the_start_brings_its_parser_and_vectors_unless_new_ones_are_asked_for(
    workspace, new_inputs
):
    """A workspace of release 0.3.0 names spaCy's in its params.yaml."""
    settings = {"parser.name": "spacy", "vectors.source": "spacy", "train.new_inputs": new_inputs}
    workspace.set(settings | {"train.epochs": 1})
    assert ("brings its own parser" in workspace.stages()) != new_inputs
    description = open_model(workspace.root / "data/model").description
    expected = "spacy" if new_inputs else "builtin"
    assert description.parser["name"] == description.vectors["name"] == expected


def test_vectors_of_another_width_are_refused(workspace):
    (workspace.root / "mine.txt").write_text("dog 1 2\n")
    workspace.set({"vectors.source": "mine.txt", "train.new_inputs": True})
    with pytest.raises(InputError, match="300"):
        workspace.stages()


def test_a_split_with_a_pair_too_long_for_the_start_gets_no_score_before(workspace, tmp_path):
    start = tiny_classifier(tmp_path / "m", ["c", "e", "n"])
    rows = [*toy_rows("horse"), ("A dog runs. " * 20, "A dog runs.", "entailment")]
    write(workspace.root, {"data/user/test.csv": table(rows)})
    workspace.set({"train.start": start, "train.epochs": 1})
    assert "test has no score before fine-tuning. One of its pairs is longer" in workspace.stages()
    metrics = workspace.metrics("evaluate")
    assert "accuracy_before" in metrics["dev"] and "accuracy_before" not in metrics["test"]
    assert metrics["test"]["pairs"] == len(rows)


@pytest.mark.parametrize(
    "variant", [variant for variant in VARIANTS if "encoder" not in variant], ids=str
)
def test_other_labels_change_only_the_output_layer(variant, spacy_model, tmp_path):
    features = random_features()
    width = features.splits["train"].vectors.shape[1]
    start = open_model(str(save_model(tmp_path / "m", spacy_model, variant, vector_width=width)))

    def logits(labels):
        description = describe_fine_tuned(
            start, replace(features, origin=features.origin | {"labels": labels}), 0.0
        )
        model, _ = build_from_start(start, description)
        outputs, old = output_weights(model), start.network.module.state_dict()
        assert all(
            name in outputs or torch.equal(weight, old[name])
            for name, weight in model.state_dict().items()
        )
        return predict_logits(model, dataset_for(description, features.splits["train"]))

    entailment, neutral, contradiction = logits(start.labels).T
    expected = torch.stack([entailment, (neutral + contradiction) / 2], 1)
    torch.testing.assert_close(logits(["entailment", "non-entailment"]), expected)
    with_custom_labels = logits(["a", "b", "contradiction", "d"])
    torch.testing.assert_close(with_custom_labels[:, 2], contradiction)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train.start": "./data/model"}, "which DVC clears"),
        ({"train.start": "data/typo"}, "There is no model folder"),
        ({"model.hidden": 64}, "train.start with these settings does not read model.hidden"),
    ],
)
def test_a_start_that_cannot_work_is_refused_early(workspace, settings, message):
    workspace.set(settings)
    with pytest.raises(InputError, match=message):
        workspace.stages("check", "download")


def test_one_call_fine_tunes_on_a_frame_with_labels_of_its_own(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(locate("ready").folder, "start")
    frame = pd.DataFrame(
        toy_rows("dog cat man woman bird fox"), columns=["text", "hypothesis", "label"]
    )
    frame["label"] = frame["label"].map(
        lambda label: "clash" if label == "contradiction" else "fine"
    )
    settings = {"data.columns.premise": "text", "train.start": "start", "train.batch_size": 4}
    model = nli.train(frame[:12], "mine", dev=frame[12:15], settings=settings)
    assert model.labels == ["clash", "fine"] and model.evaluate(frame[15:])["accuracy"] == 1
    assert "has other labels" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "start"]
    assert Network.load(tmp_path / "mine").description.training["data"]["dev"] == {"dev.jsonl": 3}

    with pytest.raises(InputError, match=r"^train, row 2: the premise is empty"):
        nli.train([("a", "b", "neutral"), (" ", "b", "neutral")], "other")
    with pytest.raises(InputError, match="Did you mean epochs"):
        nli.train(frame, "other", settings={"train": {"epoch": 1}})
    with pytest.raises(InputError, match="holds something that is no model"):
        nli.train(frame, tmp_path)


def test_the_start_is_saved_if_every_epoch_is_worse(workspace):
    wrong = {"entailment": "contradiction", "neutral": "entailment", "contradiction": "neutral"}
    rows = [(p, h, wrong[label]) for p, h, label in toy_rows("dog cat man")]
    write(workspace.root, {"data/user/train.csv": table(rows)})
    workspace.set({"train.epochs": 2, "train.lr": 0.01, "train.warmup_steps": 0})
    output = workspace.stages()
    assert "Kept epoch 0" in output and "Warning" not in output
    metrics, model = workspace.metrics("train"), workspace.root / "data/model"
    assert metrics["best_epoch"] == 0 and metrics["dev_accuracy"] == metrics["start_dev_accuracy"]
    assert "kept epoch 0 of 2" in (model / "README.md").read_text()
    saved, start = (
        Network.load(folder).module.state_dict() for folder in (model, locate("ready").folder)
    )
    torch.testing.assert_close(saved, start, rtol=0, atol=0)


def test_the_label_map_applies_to_the_labels_of_a_start_from_a_folder(
    workspace, spacy_model, tmp_path
):
    start = save_model(tmp_path / "m", spacy_model, labels=["yes", "maybe", "no"])
    label_map = {"Yes": "contradiction", "Maybe": "neutral", "No": "entailment"}
    workspace.set({"train.start": str(start), "data.label_map": label_map})
    workspace.set({"train.epochs": 1, "train.lr": 1e-9})
    workspace.stages()
    dev = workspace.metrics("evaluate")["dev"]
    assert dev["accuracy_before"] == workspace.metrics("train")["start_dev_accuracy"]
    old, new = (
        output_weights(Network.load(folder).module)
        for folder in (start, workspace.root / "data/model")
    )
    torch.testing.assert_close(new, {name: rows.flip(0) for name, rows in old.items()})


def test_a_start_with_two_labels_is_never_kept_on_data_with_three(workspace, spacy_model, tmp_path):
    start = save_model(tmp_path / "m", spacy_model, labels=["entailment", "non-entailment"])
    workspace.set({"train.start": str(start), "train.epochs": 1, "train.lr": 1e-9})
    assert "as entailment or not" in workspace.stages()
    test = workspace.metrics("evaluate")["test"]
    assert test["two_way_accuracy"] == test["two_way_accuracy_before"]
    assert "accuracy_before" not in test and workspace.metrics("train")["best_epoch"] == 1


def test_a_run_says_so_if_it_saves_a_model_worse_than_its_start(workspace):
    """The start cannot tell two of these labels apart, so it cannot be kept as epoch 0."""
    wrong = {"entailment": "unsupported", "neutral": "supported", "contradiction": "supported"}
    rows = [(p, h, wrong[label]) for p, h, label in toy_rows("dog cat man")]
    rows.append(("A dog runs.", "A dog runs fast.", "partially_supported"))
    dev = [(p, h, "supported") for p, h, label in toy_rows("bird fox") if label == "entailment"]
    write(workspace.root, {"data/user/train.csv": table(rows), "data/user/dev.csv": table(dev)})
    (workspace.root / "data/user/test.csv").unlink()
    workspace.set({"train.epochs": 1, "train.batch_size": 1, "train.lr": 0.01})
    assert "Warning: the saved model is worse on dev than its start" in workspace.stages()
