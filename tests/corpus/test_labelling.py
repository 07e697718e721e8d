import pytest

from nli.core.download import DownloadSettings
from nli.corpus.labels import label_set
from nli.corpus.pairs import labels_in
from nli.corpus.settings import DataSettings
from nli.corpus.sources import load_corpus
from nli.errors import InputError
from tests.support.files import load, parquet, table, write


def rows(labels):
    return [(f"p {k}", "h", label) for k, label in enumerate(labels)]


def outputs(folder, train, test=None, **settings):
    files = {"train.csv": table(rows(train)), "dev.csv": table(rows(test or train[:1]))}
    return list(label_set(labels_in(load(folder, files, **settings)["train"].pairs)))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Yes,no,YES ", "Yes,no"),
        ("y,n", "n,y"),
        ("a,b,c,d,e", "a,b,c,d,e"),
        ("positive,neutral,negative", "negative,neutral,positive"),
        ("not_same,Not same,not_same,same", "not_same,same"),
        ("relevant," * 30 + "irrelevant", "irrelevant,relevant"),
        ("class 1," * 30 + "class 2", "class 1,class 2"),
        ("SUPPORTS,REFUTES", "entailment,contradiction"),
        ("entails,neutral", "entailment,neutral"),
    ],
)
def test_a_model_has_the_labels_of_its_corpus(tmp_path, written, expected):
    assert outputs(tmp_path, written.split(",")) == expected.split(",")


@pytest.mark.parametrize(
    ("common", "rare"),
    [("duplicate,different", "dupliacte"), ("yes,no", "yse"), ("entailment,neutral", "maybe")],
)
def test_a_stray_label_is_refused_with_its_row_unless_it_is_listed(tmp_path, common, rare):
    written = [*common.split(",") * 5, rare]
    with pytest.raises(InputError, match=f"train.csv, row 12: .*'{rare}'.*data.labels"):
        outputs(tmp_path, written)
    assert outputs(tmp_path, written, labels=written[-3:]) == sorted(set(written))


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [
        (["yes", "no"], ["no", "perhaps"], "dev.csv, row 3: the label is 'perhaps'"),
        (["yes", "yes"], None, "have one label"),
        ([f"x{k}" for k in range(101)], None, "more than 100 different labels"),
        ([0, 1, 2], None, "nothing says what they mean"),
    ],
)
def test_labels_that_make_no_model_are_refused(tmp_path, train, dev, message):
    with pytest.raises(InputError, match=message):
        outputs(tmp_path, train, dev)


def test_numbers_follow_the_file_and_then_the_setting(tmp_path):
    files = {"train.csv": table(rows([0, 1, 2])), "test.parquet": parquet(rows([1]), ["n", "e"])}
    splits = load(tmp_path, files | {"dev.csv": table(rows([1]))}, labels="huggingface")
    found = [split.pairs["label"].to_pylist() for split in splits.values()]
    assert found == [["entailment", "neutral", "contradiction"], ["neutral"], ["entailment"]]
    with pytest.raises(InputError, match="row 4: the label is 2, and only 0 to 1 have names"):
        load(tmp_path, {}, labels=["e", "n"])


@pytest.mark.parametrize("corpus", ["folder", "sample"])
def test_names_left_over_from_another_corpus_are_not_remembered(tmp_path, corpus):
    write(tmp_path, {"train.csv": table(rows("enc" * 9))})
    settings = DataSettings(corpus=corpus, folder=str(tmp_path), labels=["no", "yes"])
    splits, layout = load_corpus(settings, DownloadSettings())
    assert layout.get("numbered_labels") is None and len(labels_in(splits["train"].pairs)) == 3
