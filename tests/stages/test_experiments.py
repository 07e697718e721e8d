"""Which stages DVC reruns after a change, and what its commands show. DVC and spaCy are real."""

import csv
import json
import re
import shutil

import pandas as pd
import pytest

from nli.errors import InputError
from nli.store.description import Description
from tests.support.data import glove_text, json_lines, toy_rows
from tests.support.files import write
from tests.support.workspace import ScratchProject


@pytest.fixture
def workspace(after_first_run):
    return after_first_run


def test_an_experiment_retrains_and_appears_in_dvcs_tables_and_plots(workspace):
    assert workspace.stages_run("dvc repro") == []
    assert workspace.stages_run("dvc exp run -n wide -S model.window=3") == [
        "check",
        "train",
        "evaluate",
    ]
    table = list(csv.reader(workspace.run("dvc exp show --csv").splitlines()))
    assert "test.accuracy" in table[0]
    changed_columns = workspace.run("dvc exp show --csv --only-changed").splitlines()[0].split(",")
    assert "model.window" in changed_columns and len(changed_columns) <= 12
    assert {row[0]: row[table[0].index("model.window")] for row in table[1:] if row}["wide"] == "3"

    workspace.commit()
    changed = json.loads(workspace.run("dvc metrics diff --json --all HEAD~ HEAD"))
    assert {"old", "new"} <= set(changed["metrics/summary.json"]["test.accuracy"])
    plots = json.loads(workspace.run("dvc plots diff --json HEAD~ HEAD"))
    assert not plots.get("errors")
    for name in ("Accuracy", "Loss", "metrics/plots/confusion.csv"):
        assert sorted(plots["data"][name][0]["revisions"]) == ["HEAD", "HEAD~"]
    points = plots["data"]["Loss"][0]["content"]["data"]["values"]
    assert len({(point["rev"], point["dev_loss"]) for point in points}) == 4
    assert len({point["dev_loss"] for point in points}) == 4


def test_an_edited_test_file_parses_only_its_new_text_and_retrains_nothing(workspace):
    with (workspace.root / "data/user/test.jsonl").open("a") as file:
        file.write(json_lines([("The horse runs.", "An aardvark moves.", "neutral")]))
    output = workspace.run("dvc repro")
    assert "Parsed 1 texts" in output and "Running stage 'train'" not in output
    assert workspace.metrics("evaluate")["test"]["pairs"] == 4


def test_an_edit_that_leaves_the_trees_alone_parses_and_trains_nothing(workspace):
    with (workspace.root / "nli/text/syntax/universal.py").open("a") as file:
        file.write("# A comment.\n")
    output = workspace.run("dvc repro")
    assert "Parsed 0 texts" in output and "Running stage 'train'" not in output


def test_switching_corpus_and_back_parses_nothing(workspace):
    other = workspace.root / "other"
    other.mkdir()
    for split in ("train", "dev"):
        (other / f"{split}.jsonl").write_text(json_lines(toy_rows("dog")))
    before = (workspace.root / "data/triplets.parquet").read_bytes()
    for folder in ("other", "data/user"):
        workspace.set({"data.folder": folder})
        assert "Parsed 0 texts" in workspace.stages("prepare", "parse")
    assert (workspace.root / "data/triplets.parquet").read_bytes() == before


def test_new_or_edited_vectors_rerun_embed_but_not_parse(workspace, tmp_path):
    vectors = tmp_path / "mine.txt"
    workspace.set({"vectors.source": str(vectors)})
    for words, with_vector in (["the"], 1), (["the", "dog"], 2):
        vectors.write_text(glove_text(words))
        output = workspace.run("dvc repro embed")
        assert re.findall(r"Running stage '(\w+)'", output)[-3:] == ["download", "augment", "embed"]
        assert re.search(r"train: \d+ of \d+ words have no vector in", output)
        train = workspace.metrics("embed")["train"]
        assert round(train["vocabulary"] * train["vocabulary_coverage"]) == with_vector
    assert vectors.read_text() == glove_text(words)
    vectors.unlink()
    workspace.set({"vectors.source": "spacy"})
    workspace.run("dvc repro download")


def test_users_data_stays_out_of_git(workspace):
    shutil.copytree(workspace.root / "data/user", workspace.root / "private")
    (workspace.root / "private/.gitignore").unlink()
    rows = [(*row, "secretgenre") for row in toy_rows("secretword")]
    files = {"train.csv.bak": "secretword", "notes.odt": "secretword"}
    files["test.ndjson"] = pd.DataFrame(rows, columns=["a", "b", "label", "genre"]).to_json(
        orient="records", lines=True
    )
    (workspace.root / "private/test.jsonl").unlink()
    write(workspace.root / "private", files)
    for old, new in ("sentence1", "a"), ("sentence2", "b"):
        train = workspace.root / "private/train.jsonl"
        train.write_text(train.read_text().replace(old, new))
    columns = "-S data.columns.premise=a -S data.columns.hypothesis=b"
    output = workspace.run(f"dvc exp run -n private -S data.folder=private {columns}")
    assert re.search(r"test: [\d.]+% of 3 pairs; 3 of them are in train too", output)
    assert "dev (chose the epoch): " in output
    workspace.commit()
    history = workspace.run("git log --all --patch")
    assert "folder: private" in history and not re.search("secretword|secretgenre", history)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("+modle.window=3", "Did you mean model?"),
        ("train.devices=100000", "train.devices is 100000, and this machine has"),
        ("model.filters=9", "does not read model.filters"),
        ("data.folder=nowhere", "No such file or directory"),
    ],
)
def test_a_bad_setting_stops_the_run(workspace, setting, message):
    assert message in workspace.run(f"dvc exp run -S {setting}", fails=True)
    assert (workspace.root / "data/model/model.json").exists()


def test_dvc_checkout_restores_a_missing_model_as_the_error_advises(workspace):
    shutil.rmtree(workspace.root / "data/model")  # as DVC does before it trains
    with pytest.raises(InputError, match="`dvc checkout data/model` brings back"):
        Description.read(workspace.root / "data/model")
    workspace.run("dvc checkout data/model")
    assert Description.read(workspace.root / "data/model").model.hidden == 8


def test_files_added_to_dvc_reach_a_temporary_run_and_a_clone(workspace, tmp_path):
    workspace.run("dvc add data/user/train.jsonl data/user/dev.jsonl data/user/test.jsonl")
    workspace.run(f"dvc remote add --default store {tmp_path}/store")
    workspace.run("dvc repro")
    workspace.commit()
    assert workspace.stages_run("dvc exp run --temp -S evaluate.train_sample=2")[-1] == "evaluate"
    workspace.run("dvc push")
    workspace.run(f"git clone -q . {tmp_path}/clone")
    clone = ScratchProject(tmp_path / "clone")
    clone.run("dvc pull")
    assert json.loads(clone.run("dvc status --json")) == {}


def test_a_bad_row_stops_the_run_with_no_partial_output(workspace):
    (workspace.root / "data/user/test.jsonl").write_text(json_lines([("a", "b", "maybe")]))
    assert "test.jsonl, row 1: unknown label 'maybe'" in workspace.run("dvc repro", fails=True)
    assert not (workspace.root / "data/pairs").exists()


def test_a_pair_with_too_many_words_after_parsing_is_refused(workspace):
    rows = [*toy_rows("horse"), ("dogs, " * 200, "cats, " * 300, "neutral")]
    (workspace.root / "data/user/test.jsonl").write_text(json_lines(rows))
    shutil.rmtree(workspace.root / "data/features")
    with pytest.raises(InputError, match=r"test\.jsonl, row 4: 400 by 600 words"):
        workspace.stages("prepare", "parse", "embed")
    assert not (workspace.root / "data/features").exists()
