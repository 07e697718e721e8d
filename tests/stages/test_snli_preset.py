"""The preset `snli`, with Stanza and GloVe, through every stage. Downloads come from loopback."""

import shutil

import pandas as pd
import pytest

from nli.core.files import fingerprint
from tests.support.data import challenge_downloads, snli_zip
from tests.support.workspace import STAGES

DOWNLOAD = "python -m stages.download"
CHALLENGES = ["snli_hard", "breaking_nli", "hans"]


@pytest.fixture
def workspace(served_workspace):
    challenges = zip(CHALLENGES, challenge_downloads().values(), strict=True)
    return served_workspace("snli", {"snli": snli_zip(), **dict(challenges)})


def test_every_stage(workspace, server, tmp_path):
    workspace.run(DOWNLOAD)
    workspace.stages()
    trained_on = fingerprint(sorted(workspace.root.glob("data/features/training/*")))
    assert server.requests == {path: 1 for path in server.files if path[1:] not in CHALLENGES}
    assert workspace.metrics("prepare") == {
        "train": {"pairs": 13, "unlabelled": 0},
        "dev": {"pairs": 3, "unlabelled": 1, "also_in_train": 0},
        "test": {"pairs": 6, "unlabelled": 0, "also_in_train": 0},
    }
    assert workspace.metrics("parse")["texts"] == 7 * 5 + 2
    assert 0.5 < workspace.metrics("embed")["test"]["word_coverage"] < 1  # there is no "zebra"

    workspace.set({"challenge.sets": CHALLENGES})
    workspace.stages(*(name for name in STAGES if name not in ("translate", "train")))
    assert fingerprint(sorted(workspace.root.glob("data/features/training/*"))) == trained_on
    scores = workspace.metrics("evaluate")
    assert list(scores) == ["train", "dev", "test", *CHALLENGES]
    assert scores["dev"]["accuracy"] == workspace.metrics("train")["dev_accuracy"]
    for split, score in scores.items():
        rows = pd.read_parquet(workspace.root / f"data/predictions/{split}.parquet")
        assert len(rows) == score["pairs"]
        assert (rows.label == rows.gold_label).mean() == pytest.approx(score["accuracy"], abs=1e-6)
        likeliest = rows.filter(regex="^p_").idxmax(axis=1).str[2:]
        if split == "hans":
            likeliest = likeliest.where(likeliest == "entailment", "non-entailment")
        assert (likeliest == rows.label).all()
        if split in ("hans", "breaking_nli"):  # Their test files have one pair in each group.
            groups = rows.genre + " " + rows.gold_label if split == "hans" else rows.gold_label
            assert score["accuracy_by"] == dict(
                zip(groups, rows.label == rows.gold_label, strict=True)
            )

    records = sorted(workspace.root.glob("data/download/*/source.json"))
    before = fingerprint(records)
    workspace.stages("download")
    assert fingerprint(records) == before
    assert server.requests == dict.fromkeys(server.files, 1)

    shutil.rmtree(tmp_path / "cache/stanza")  # as on another machine
    workspace.run("nli predict data/pairs/test.parquet -o raw.parquet")
    raw, staged = (
        pd.read_parquet(workspace.root / name).filter(regex="^p_").to_numpy()
        for name in ("raw.parquet", "data/predictions/test.parquet")
    )
    assert raw == pytest.approx(staged, abs=1e-5) and server.requests["/en/pos/tiny.pt"] == 2


def test_a_corrupt_model_download_stops_the_run_and_leaves_nothing(workspace, server, tmp_path):
    server.files["/en/pos/tiny.pt"] = b"<html>Busy</html>"
    output = workspace.run(DOWNLOAD, fails=True)
    assert "Could not download Stanza's English models: what the server sent is corrupt" in output
    assert not (workspace.root / "data/download").exists()
    assert not list((tmp_path / "cache").rglob("*.pt"))
