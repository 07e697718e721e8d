"""Which file, and which row, goes into which split."""

import random
import re

import pytest

from nli.core.download import DownloadSettings
from nli.corpus.folder import find_files
from nli.corpus.overlap import shared_pairs
from nli.corpus.pairs import has_labels
from nli.corpus.settings import DataSettings
from nli.corpus.sources import load_corpus
from nli.errors import InputError
from tests.support.data import json_lines, toy_rows
from tests.support.files import HEADER, ROWS, load, parquet, table, triples, unquoted, write

GLUE = "train.tsv dev_matched.tsv test_matched.tsv README.txt original/multinli_1.0_train.jsonl"


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        ("Train.CSV dev_a.tsv dev_b.jsonl.gz test.parquet README.md", "train dev_a dev_b test"),
        ("train.csv train.csv.dvc train.csv.bak ~$dev.xlsx .partial-1/dev.csv", "train"),
        ("train.xlsx test.json val.ndjson", "train test dev"),
        ("train.csv train_2.csv train-3.tsv validation_matched.csv", "train*3 dev_matched"),
        ("data/train-00000-of-00002.parquet data/train-00001-of-00002.parquet", "train*2"),
        ("test-00000-of-00002-9f.parquet test-00001-of-00002-3a.parquet", "test*2"),
        ("train/0.csv train/1.csv test/0.csv test_2.csv", "train*2 test test_2"),
        ("R1/train.jsonl R2/train.jsonl R1/dev.jsonl R2/dev.jsonl", "train*2 dev_r1 dev_r2"),
        ("SICK_train.txt SICK_trial.txt SICK_test_annotated.txt", "train dev test_annotated"),
        ("scitail_1.0_train.tsv scitail_1.0_dev.tsv", "train dev"),
        ("snli_1.0_train.jsonl snli_1.0_train.txt", "train"),
        (GLUE, "train dev_matched test_matched"),
    ],
)
def test_file_names_make_the_splits(tmp_path, names, splits):
    write(tmp_path, dict.fromkeys(names.split(), ""))
    files = find_files(tmp_path)
    found = {name + f"*{len(x)}" * (len(x) > 1) for name, x in files.splits.items()}
    assert (found, files.unassigned) == (set(splits.split()), [])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("dev.csv", "no training file"),
        ("train.csv train.tsv dev.csv", "both the split train"),
        ("train.csv train_old.csv", "both the split train"),
        ("train_v1.csv train_v2.csv", "both the split train"),
        ("train.csv old/train.csv", "both the split train"),
        ("train.csv dev.csv validation.csv", "both the split dev"),
        ("train-00000-of-00002.csv", "is one of 2 shards, and the folder has 1"),
        ("train.csv test.docx", "test.docx is of a type"),
        ("train.csv more.xls", "more.xls is of a type"),
        ("train.csv devices.csv", "devices.csv has no role"),
        ("train.csv train_and_test.csv", "train_and_test.csv has no role"),
    ],
)
def test_a_file_that_has_no_clear_role_is_refused_by_name(tmp_path, names, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, dict.fromkeys(names.split(), table()))


def test_files_that_other_settings_name_are_left_to_them(tmp_path):
    write(tmp_path, dict.fromkeys(["train.csv", "vectors.txt", "xnli/test.csv"], ""))
    files = find_files(tmp_path, [tmp_path / "vectors.txt", tmp_path / "xnli", tmp_path])
    assert files == ({"train": [tmp_path / "train.csv"]}, [], [])


def with_splits(*splits, column="split"):
    return table(
        [(*row, split) for row, split in zip(ROWS, splits, strict=True)], (*HEADER, column)
    )


@pytest.mark.parametrize(("name", "column"), [("train.csv", "Split"), ("SICK.txt", "SemEval_set")])
def test_a_column_gives_the_splits(tmp_path, name, column):
    splits = load(tmp_path, {name: with_splits("TRAIN", "test", "train", "TRIAL", column=column)})
    found = {name: triples(split) for name, split in splits.items()}
    assert found == {"train": ROWS[::2], "test": ROWS[1:2], "dev": ROWS[3:]}


@pytest.mark.parametrize(
    ("name", "splits", "message"),
    [
        ("train.csv", "train train tset test", "row 4: the split is not train, dev or test"),
        ("train.csv", "test test test test", "row 2: the split is test, and the file's name"),
        ("test.csv", "test test train test", "row 4: the split is train, and the file's name"),
    ],
)
def test_a_split_column_in_doubt_is_refused(tmp_path, name, splits, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, {"train.csv": table(), name: with_splits(*splits.split())})


def test_multinli_as_a_folder_reports_no_split_that_chose_the_epoch(tmp_path):
    hidden = unquoted([("index", "sentence1", "sentence2"), ("7", "a", "b")])
    files = {"train.csv": table(), "dev_matched.csv": table(), "test_matched.tsv": hidden}
    splits = load(tmp_path, files)
    assert list(splits) == ["train", "holdout", "dev_matched", "test_matched"]
    assert not has_labels(pairs := splits["test_matched"].pairs)
    assert pairs["pair_id"].to_pylist() == ["7"]


def test_a_dev_file_whose_labels_are_withheld_chooses_nothing(tmp_path):
    files = {"train.csv": table(), "dev.parquet": parquet([("a", "b", -1)])}
    assert list(load(tmp_path, files)) == ["train", "dev", "unlabelled_dev"]


def test_another_language_is_not_trained_on_as_english(tmp_path):
    text = with_splits("en", "English", "en-GB", "de", column="lang_abv")
    with pytest.raises(InputError, match="row 5: the language is 'de'"):
        load(tmp_path, {"train.csv": text})


def test_the_settings_name_other_columns_and_order_the_numbers(tmp_path):
    rows = [("a", "b", 1, "x"), ("c", "d", 0, "y")]
    text = table(rows, ("Hypothesis", "Claim, short", "Verdict", "label"))
    files = {"train.csv": text, "dev.csv": text}
    columns = {"premise": "hypothesis", "hypothesis": "claim, short", "label": "verdict"}
    with pytest.raises(InputError, match=r"(?s)0 in .*row 3: 'c' / 'd'.*1 in .*row 2.*data.labels"):
        load(tmp_path, files, columns=columns)
    splits = load(tmp_path, files, columns=columns, labels=["non-entailment", "entailment"])
    found = splits["train"].pairs.select(HEADER).to_pandas().to_numpy().tolist()
    assert found == [["a", "b", "entailment"], ["c", "d", "non-entailment"]]


def test_two_way_labels_among_three_way_ones_are_refused(tmp_path):
    with pytest.raises(InputError, match="row 6: the label is non-entailment, where other"):
        load(tmp_path, {"train.csv": table([*ROWS, ("a", "b", "Not Entailment")])})


@pytest.mark.parametrize("seed", range(5))
def test_without_a_dev_file_whole_premises_are_held_out(tmp_path, seed):
    rng = random.Random(seed)
    rows = [(f"p{rng.randrange(25)}", f"h{k}", "neutral") for k in range(100)]
    splits = load(tmp_path, {"train.csv": table(rows)}, seed=seed)
    train, dev = (splits[name].pairs["premise"].to_pylist() for name in ("train", "dev"))
    assert 7 <= len(dev) <= 10 and len(train) + len(dev) == 100
    assert set(train).isdisjoint(dev)


def test_pairs_that_are_in_train_too_are_counted(tmp_path):
    dev = table([ROWS[0], (*ROWS[1][:2], "neutral"), (ROWS[2][0], "new", "neutral")])
    splits = load(tmp_path, {"train.csv": table(ROWS * 2), "dev.csv": dev})
    assert shared_pairs(splits["dev"].pairs, splits["train"].pairs) == 2


def test_limit_takes_a_seeded_sample_of_train_alone(tmp_path):
    for name in ("train", "dev"):
        (tmp_path / f"{name}.jsonl").write_text(json_lines(toy_rows("a b c d e f g h")))

    def rows(seed):
        settings = DataSettings(corpus="folder", folder=str(tmp_path), limit=5, seed=seed)
        splits = load_corpus(settings, DownloadSettings()).splits
        assert (len(splits["train"].pairs), len(splits["dev"].pairs)) == (5, 24)
        return splits["train"].pairs["row"].to_pylist()

    assert rows(0) == rows(0) != rows(1)
