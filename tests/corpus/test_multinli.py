import hashlib

import pytest

from nli.core.download import DownloadSettings
from nli.corpus.multinli import kaggle_splits, with_tags
from nli.corpus.pairs import read_split
from nli.corpus.settings import DataSettings
from nli.corpus.sources import load_corpus
from nli.errors import InputError
from tests.support.data import toy_rows
from tests.support.multilingual import multinli_zip, records


def test_a_holdout_shares_no_premise_with_train_and_needs_no_dev(tmp_path):
    rows = [(f"premise {k // 3}", f"hypothesis {k}", "neutral") for k in range(90)]
    (tmp_path / "train.jsonl").write_text(records(rows))

    def load(**settings):
        settings = DataSettings(corpus="folder", folder=str(tmp_path), **settings)
        splits = load_corpus(settings, DownloadSettings()).splits
        return {name: split.pairs.to_pandas() for name, split in splits.items()}

    splits = load(holdout=12)
    assert {name: len(pairs) for name, pairs in splits.items()} == {"train": 78, "holdout": 12}
    assert set(splits["train"].premise).isdisjoint(splits["holdout"].premise)
    assert load(holdout=12, limit=5)["holdout"].equals(splits["holdout"])
    assert not load(holdout=12, seed=1)["holdout"].equals(splits["holdout"])
    with pytest.raises(InputError, match="train has only 90 pairs"):
        load(holdout=90)


def test_multinli_has_a_holdout_even_if_none_is_set(server, cache):
    server.files["/m"] = content = multinli_zip()
    source = {"url": f"{server.url}/m", "sha256": hashlib.sha256(content).hexdigest()}
    splits, _ = load_corpus(
        DataSettings(corpus="multinli"), DownloadSettings(sources={"multinli": source})
    )
    assert list(splits) == ["train", "holdout", "dev_matched", "dev_mismatched"]


def test_tag_files_in_a_folder_are_used_unless_they_match_nothing(tmp_path):
    (tmp_path / "dev.jsonl").write_text(records(toy_rows("dog")))
    splits = {"dev_matched": read_split(tmp_path / "dev.jsonl")}
    file = tmp_path / "multinli_1.0_matched_annotations.txt"
    file.write_text("\ufeff1\n\n3  #NEGATION\t#ANTO\n")
    tagged = with_tags(splits, tmp_path, tmp_path / "none.zip")
    assert tagged["dev_matched"].pairs["tags"].to_pylist() == ["", None, "NEGATION ANTO"]
    file.write_text("99 #ANTO")
    with pytest.raises(InputError, match="names no pairID"):
        with_tags(splits, tmp_path, tmp_path / "none.zip")


@pytest.mark.parametrize("pair_id", ["=1+1", "7", ""])
def test_a_kaggle_file_needs_plain_distinct_ids_and_no_labels(tmp_path, pair_id):
    file = tmp_path / "multinli_0.9_test_matched_unlabeled.txt"
    file.write_text("sentence1\tsentence2\tpairID\na\tb\t7\n")
    assert len(kaggle_splits(tmp_path)["kaggle_matched"].pairs) == 1
    file.write_text(file.read_text() + f"c\td\t{pair_id}\n")
    with pytest.raises(InputError, match="missing, repeated or not a plain name"):
        kaggle_splits(tmp_path)
