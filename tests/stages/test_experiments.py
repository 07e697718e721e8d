"""What reruns, and what researchers see, with real DVC and spaCy on a folder of files."""

import csv
import json
import shutil

import pytest

from tests.support.data import glove_text, json_lines, toy_rows
from tests.support.workspace import STAGES, Workspace


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, spacy_model):
    workspace = Workspace.of_checkout(
        tmp_path_factory.mktemp("project"), "sample", {"data.corpus": "folder"}
    )
    for split, nouns in {"train": "dog cat secretword", "dev": "bird", "test": "horse"}.items():
        (workspace.root / f"data/user/{split}.jsonl").write_text(json_lines(toy_rows(nouns)))
    assert set(workspace.stages_run("dvc repro")) == STAGES
    workspace.commit()
    return workspace


@pytest.fixture
def workspace(first_run, tmp_path):
    original = first_run.root
    first_run.root = shutil.copytree(original, tmp_path / "project", symlinks=True)
    yield first_run
    first_run.root = original


def test_an_experiment_retrains_and_shows_in_every_view(workspace):
    assert workspace.stages_run("dvc repro") == []
    assert workspace.stages_run("dvc exp run -n wide -S model.window=3") == ["train", "evaluate"]
    table = list(csv.reader(workspace.run("dvc exp show --csv").splitlines()))
    assert "test.accuracy" in table[0]
    assert {row[0]: row[table[0].index("model.window")] for row in table[1:] if row}["wide"] == "3"

    workspace.commit()
    changed = json.loads(workspace.run("dvc metrics diff --json --all HEAD~ HEAD"))
    assert {"old", "new"} <= set(changed["metrics/evaluate.json"]["test.accuracy"])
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


def test_switching_corpus_and_back_parses_nothing(workspace):
    other = workspace.root / "other"
    other.mkdir()
    for split in ("train", "dev"):
        (other / f"{split}.jsonl").write_text(json_lines(toy_rows("dog")))
    before = (workspace.root / "data/triplets.parquet").read_bytes()
    for folder in ("other", "data/user"):
        workspace.set({"data.folder": folder})
        assert "Parsed 0 texts" in workspace.run("dvc repro --no-run-cache parse")
    assert (workspace.root / "data/triplets.parquet").read_bytes() == before


def test_new_or_edited_vectors_rerun_embed_but_not_parse(workspace, tmp_path):
    vectors = tmp_path / "mine.txt"
    workspace.set({"vectors.source": str(vectors)})
    for words, known in (["the"], 1), (["the", "dog"], 2):
        vectors.write_text(glove_text(words))
        assert workspace.stages_run("dvc repro embed") == ["download", "embed"]
        train = workspace.metrics("embed")["train"]
        assert round(train["vocabulary"] * train["vocabulary_coverage"]) == known
    assert vectors.read_text() == glove_text(words)


def test_users_data_stays_out_of_git(workspace):
    shutil.copytree(workspace.root / "data/user", workspace.root / "private")
    (workspace.root / "private/.gitignore").unlink()
    workspace.run("dvc exp run -n private -S data.folder=private")
    workspace.commit()
    history = workspace.run("git log --all --patch")
    assert "folder: private" in history and "secretword" not in history


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.window=-1", "model.window is -1"),
        ("+modle.window=3", "Did you mean model?"),
        ("data.folder=nowhere", "nowhere"),
    ],
)
def test_a_bad_setting_stops_the_run(workspace, setting, message):
    assert message in workspace.run(f"dvc exp run -S {setting}", fails=True)


def test_a_bad_row_stops_the_run_with_no_partial_output(workspace):
    (workspace.root / "data/user/test.jsonl").write_text(json_lines([("a", "b", "maybe")]))
    assert "test.jsonl, row 1: unknown label 'maybe'" in workspace.run("dvc repro", fails=True)
    assert not (workspace.root / "data/pairs").exists()


def test_a_pair_that_parses_to_too_many_triplet_pairs_is_refused(workspace):
    rows = [*toy_rows("horse"), ("dogs, " * 200, "cats, " * 300, "neutral")]
    (workspace.root / "data/user/test.jsonl").write_text(json_lines(rows))
    assert "test.jsonl, row 4: 400 by 600 words" in workspace.run("dvc repro", fails=True)
    assert not (workspace.root / "data/triplets.parquet").exists()
