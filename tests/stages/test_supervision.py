"""Additional training data through every stage: extra corpora, generated pairs and a teacher.

Generated pairs are edits, which a rule labels, or near misses, which the teacher model labels.
"""

import numpy as np
import pytest

from nli.core.files import read_json
from nli.corpus.extra import extra_files, read_extra
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.text.arrays import EDIT, NEAR_MISS, NOT_FIRST, WRITTEN, Features
from tests.support.data import toy_rows
from tests.support.files import table, write
from tests.support.tiny_encoder import tiny_classifier
from tests.support.workspace import ScratchProject

ARCS = {"model.name": "arcs", "model.word_dim": 128, "model.context_hidden": 64}


def rows(nouns):
    transitive = [
        (f"The {noun} pushes a red cart.", f"The {noun} pushes.", "entailment")
        for noun in nouns.split()
    ]
    return transitive + toy_rows(nouns)


def test_nothing_made_from_dev_or_test_enters_training(tmp_path, loaded_parser):
    teacher = tiny_classifier(tmp_path / "teacher", ["contradiction", "entailment", "neutral"])
    settings = {"data.corpus": "folder", "data.extra": ["more", "two-way.csv"], **ARCS}
    settings |= {"augment.edits": 6, "augment.near_misses": 5, "teacher.model": teacher}
    workspace = ScratchProject.of_checkout(tmp_path / "w", "sample", settings)
    files = {
        "data/user/train.csv": table(rows("man woman girl")),
        "data/user/dev.csv": table(rows("wizard witch")),
        "data/user/test.csv": table(rows("zebra")),
        "more/train.csv": table(rows("boy zebra wizard")),  # Only the boy is not in dev or test.
        "more/test.csv": table(rows("yak")),
        "two-way.csv": table([("A fox hides.", "A fox sings.", "not_entailment")]),
    }
    write(workspace.root, files)
    workspace.stages()

    train = Features.load(workspace.root / "data/features/training").splits["train"]
    assert not {"wizard", "witch", "zebra", "yak"} & {word.lower() for word in train.vocabulary}
    generated = workspace.metrics("augment")
    counts = [17, sum(generated["edits"].values()), sum(generated["near_misses"].values())]
    assert [(train.source == source).sum() for source in (WRITTEN, EDIT, NEAR_MISS)] == counts
    assert min(counts) > 5 and train.label[16] == NOT_FIRST
    assert (train.teacher.sum(1) > 0).tolist() == (train.source != EDIT).tolist()
    is_near_miss = train.source == NEAR_MISS
    assert train.label[is_near_miss].tolist() == train.teacher[is_near_miss].argmax(1).tolist()
    assert len(read_json(workspace.root / "data/model/model.json")["labels"]) == 3
    card = (workspace.root / "data/model/README.md").read_text()
    assert "| Trained on | `two-way.csv` | 1 | Unknown: check its licence |" in card
    assert "| Held out | `dev.csv` |" in card and "test.csv" not in card and "wizard" not in card
    assert "The teacher: `teacher`" in card and "chosen knowing HANS" in card
    scores = workspace.metrics("evaluate")
    assert list(scores) == ["train", "dev", "test", "edits_of_dev"]
    assert scores["edits_of_dev"]["accuracy_by"].keys() == generated["edits_of_dev"].keys()

    corpus_only = train.supervised([WRITTEN], taught=False)
    assert corpus_only.teacher is None and np.array_equal(corpus_only.label, train.label[:17])
    assert workspace.stages("teach").count("The teacher read 0 new pairs") == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dev.csv", "no training file"),
        ("hans.csv", "a challenge set"),
        ("MED.tsv", "a challenge set"),
    ],
)
def test_an_extra_file_that_is_for_scoring_is_refused(tmp_path, name, message):
    write(tmp_path, {name: table()})
    settings = DataSettings(extra=[str(tmp_path / name)])
    with pytest.raises(InputError, match=message):
        extra_files(settings)
        read_extra(settings, None, [])


def test_extra_files_take_the_label_map_and_the_spelling_of_train(tmp_path):
    pairs = [("A dog runs.", "It moves.", "follows"), ("A dog runs.", "It sits.", "clash")]
    write(tmp_path, {"more.csv": table(pairs)})
    settings = DataSettings(extra=[str(tmp_path / "more.csv")], label_map={"clash": "conflicts"})
    extra = read_extra(settings, None, ["Conflicts", "Follows"])
    assert extra.pairs["label"].to_pylist() == ["Follows", "Conflicts"]


def test_the_shipped_model_can_be_the_teacher(tmp_path, loaded_parser):
    settings = {"data.corpus": "folder", "teacher.model": "ready"}
    workspace = ScratchProject.of_checkout(tmp_path, "sample", settings)
    write(workspace.root, {"data/user/train.csv": table(toy_rows("dog cat man woman"))})
    workspace.stages("download", "prepare", "augment", "teach")
    metrics = workspace.metrics("teach")
    assert metrics["teacher"] == "ready" and metrics["train"]["agreement"] > 0.5


def test_a_missing_teacher_is_refused_before_any_work(tmp_path):
    workspace = ScratchProject.of_checkout(tmp_path, "sample", {"teacher.model": "data/typo"})
    with pytest.raises(InputError, match="There is no model folder"):
        workspace.stages("download")
