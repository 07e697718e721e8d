"""Every stage on a folder that is laid out like a dataset from the Hugging Face hub."""

import json

import pandas as pd
import pytest

from nli.errors import InputError
from tests.support.data import challenge_downloads, toy_rows
from tests.support.files import HEADER, parquet, table, write
from tests.support.workspace import ScratchProject

CLASSES = {"entailment": "same", "neutral": "=unsure", "contradiction": "other"}


@pytest.fixture
def workspace(tmp_path, loaded_parser):
    return ScratchProject.of_checkout(tmp_path, "sample", {"data.corpus": "folder"})


def test_a_download_from_the_hub_with_classes_of_its_own(workspace, nli):
    def shard(nouns):
        rows = [(p, h, list(CLASSES).index(label)) for p, h, label in toy_rows(nouns)]
        return parquet(rows, list(CLASSES.values()))

    files = {
        "data/train-00000-of-00002.parquet": shard("dog cat"),
        "data/train-00001-of-00002.parquet": shard("man"),
        "data/validation-00000-of-00001.parquet": shard("bird"),
        "test.parquet": shard("fox dog"),
        "test_hidden.csv": table([("7", "=A dog runs.", "It runs.")], ("id", *HEADER[:2])),
    }
    write(workspace.root / "data/user", files)
    output = workspace.stages()
    assert "test: 6 pairs from test.parquet; 3 of them are in train too" in output
    assert workspace.metrics("prepare")["train"]["pairs"] == 9
    assert list(workspace.metrics("evaluate")) == ["train", "dev", "test"]
    assert ",=" not in (workspace.root / "metrics/plots/confusion.csv").read_text()

    [answer] = pd.read_csv(workspace.root / "data/predictions/test_hidden.csv").to_dict("records")
    assert (answer["pair_id"], answer["premise"]) == (7, "'=A dog runs.")
    assert sum(answer[f"p_{label}"] for label in CLASSES.values()) == pytest.approx(1)
    model, test = workspace.root / "data/model", workspace.root / "data/user/test.parquet"
    accuracy = json.loads(nli("evaluate", test, "--model", model))["accuracy"]
    assert accuracy == pytest.approx(workspace.metrics("summary")["test"]["accuracy"], abs=1e-6)

    write(workspace.root / "challenge", challenge_downloads())
    workspace.set({"challenge.sets": ["hans"], "challenge.folder": "challenge"})
    with pytest.raises(InputError, match="the label is 'entailment', and train has only"):
        workspace.stages("prepare", "parse", "embed")
