"""MultiNLI and XNLI through every stage, against a loopback server."""

import re

import pandas as pd
import pytest

from nli.core.files import fingerprint, read_json
from nli.pipeline.study.results import VariantResults
from nli.pipeline.study.spec import Study
from nli.pipeline.study.tables import build_tables
from tests.support.data import toy_rows
from tests.support.multilingual import (
    DOG,
    multinli_zip,
    records,
    tags_zip,
    tiny_translator,
    xnli_zip,
)
from tests.support.workspace import STAGES


@pytest.fixture
def make_workspace(served_workspace):
    archives = {"multinli": multinli_zip(), "multinli_tags": tags_zip()}
    archives |= {"xnli": xnli_zip(), "xnli_mt": xnli_zip(official=True)}
    return lambda preset: served_workspace(
        preset, archives, {"data.holdout": 3}, stanza_fetched=True
    )


def test_multinli_with_kaggles_test_files_and_a_failed_download_of_the_tags(make_workspace, server):
    workspace = make_workspace("multinli")
    del server.files["/multinli_tags"]
    unlabelled = records([(*row[:2], "-") for row in toy_rows("cat")])
    (workspace.root / "data/user/multinli_0.9_test_matched_unlabeled.jsonl").write_text(unlabelled)
    workspace.stages()
    assert "/xnli" not in server.requests and "/xnli_mt" not in server.requests

    scores = workspace.metrics("evaluate")
    assert list(scores) == ["train", "holdout", "dev_matched", "dev_mismatched"]
    assert [name for name in scores if "chose_the_epoch" in scores[name]] == ["holdout"]
    assert list(workspace.metrics("summary")["holdout"]) == ["best_epoch_accuracy"]
    training_splits = read_json(workspace.root / "data/features/training/features.json")["splits"]
    assert training_splits == ["train", "holdout"]
    mismatched = scores["dev_mismatched"]
    assert mismatched["accuracy_by"] == {"letters": mismatched["accuracy"]}
    assert "official" not in (workspace.root / "metrics/plots/breakdown.csv").read_text()
    labels = pd.read_parquet(workspace.root / "data/predictions/kaggle_matched.parquet").label
    assert (workspace.root / "data/predictions/kaggle_matched.csv").read_text().split() == [
        "pairID,gold_label",
        *(f"{number},{label}" for number, label in enumerate(labels, 1)),
    ]


def test_xnli_in_every_language_by_both_kinds_of_translator(make_workspace, tmp_path):
    workspace = make_workspace("xnli")
    workspace.stages()
    splits = [f"xnli_{part}_{language}" for part in ("dev", "test") for language in DOG]
    scores, translation = workspace.metrics("evaluate"), workspace.metrics("translate")
    assert [scores[split]["pairs"] for split in splits] == [6] * 30
    assert scores["xnli_test_zh"] == scores["xnli_test_en"]
    assert [translation["xnli_test_sw"][key] for key in ("empty", "short")] == [1, 1]
    assert translation["xnli_test_sw"]["chrf"] < translation["xnli_test_zh"]["chrf"] == 100

    study = Study(title="", reference="a", seeds=[0], variants={"a": {}})
    built = build_tables(study, {"a": VariantResults([0], [workspace.root])}, translation)
    tables = {table.title: table.rows for table in built}
    assert [row[0] for row in tables["XNLI"]] == list(DOG)
    assert [row[:3] for row in tables["dev_matched by official tag"]] == [
        ["ANTO", "1", "50.0%"],
        ["NEGATION", "1", "50.0%"],
    ]

    translator = tiny_translator(tmp_path / "m2m100")
    workspace.set({"xnli.translator": translator, "xnli.languages": list(DOG)[:-1]})
    workspace.stages("download", "translate", "parse")
    before = fingerprint(sorted(workspace.root.glob("data/features/training/*")))
    workspace.set({"xnli.languages": list(DOG)})
    output = workspace.stages(*(name for name in STAGES if name != "train"))
    assert set(re.findall(r"Translated [1-9]\d* sentences from (\w+)", output)) == {"ur"}
    assert int(re.search(r"Parsed (\d+)", output)[1]) <= 10  # Urdu's distinct texts
    assert fingerprint(sorted(workspace.root.glob("data/features/training/*"))) == before
    assert [workspace.metrics("evaluate")[split]["pairs"] for split in splits] == [6] * 30
    assert workspace.metrics("translate")["xnli_test_zh"]["chrf"] < 50
