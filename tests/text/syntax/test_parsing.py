"""What every parser gives, and parsing a corpus into the store."""

import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pyarrow as pa
import pytest

from nli.core.download import DownloadSettings
from nli.core.files import fingerprint
from nli.core.tables import read_table
from nli.corpus.pairs import text_id
from nli.errors import InputError
from nli.evaluation.behaviour import BUILT_IN
from nli.text.syntax.parsers import fetch_parser
from nli.text.syntax.store import ParseStore, write_triplets
from nli.text.syntax.tree import CONVERSION, ROOT, Parse
from nli.text.syntax.workers import parse_missing
from tests.support.workspace import PROJECT


@pytest.fixture(scope="module")
def stanza_parser(stanza_folder):
    return fetch_parser("stanza", DownloadSettings(folder=str(stanza_folder.parent))).load()


@pytest.fixture(scope="module")
def builtin_parser():
    return fetch_parser("builtin", DownloadSettings()).load()


@pytest.mark.parametrize("name", ["builtin", "spacy", "stanza"])
def test_each_text_gets_one_tree_for_each_sentence(name, request):
    texts = ["The dog sees a ball. The cat runs.", "dog", "The man doesn't run."]
    parser = request.getfixturevalue(f"{name}_parser")
    parses, trees = parser.parse(texts), parser.trees(texts)
    assert trees.length.tolist() == [len(parse.word) for parse in parses]
    assert trees.head.tolist() == [head for parse in parses for head in parse.head]
    assert [trees.vocabulary[k] for k in trees.word[-6:]] == parses[2].word
    assert [trees.relations[k] for k in trees.relation[-6:]] == parses[2].relation
    assert ["".join(parse.word) for parse in parses] == [text.replace(" ", "") for text in texts]
    assert [parse.head.count(ROOT) for parse in parses] == [2, 1, 1]
    assert parses[2].word[2:4] == ["does", "n't"]
    for parse in parses:
        for sentence, head, relation in zip(
            parse.sentence, parse.head, parse.relation, strict=True
        ):
            assert relation == "root" if head == ROOT else parse.sentence[head] == sentence


def test_stored_parses_are_made_again_when_trees_change(spacy_parser):
    """If this fails, raise CONVERSION and add its hash here."""
    texts = [
        "Two old men, a girl and her dog are sitting out of the rain because of a storm.",
        "The letter was given to the judge by someone who didn't want to be seen.",
        "There is a cat on the roof. It's very happy, and it is outside!",
        "After eating 3 of those, she said that he gave up painting fences last year.",
    ]
    assert fingerprint(spacy_parser.parse(texts)) == {2: "7d95f41dc4493a3ee626"}[CONVERSION]


def test_a_folder_without_stanza_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not hold Stanza's models"):
        fetch_parser("stanza", DownloadSettings(folder=str(tmp_path)))


def test_the_table_is_the_same_whichever_shards_hold_the_texts(tmp_path):
    parses = {
        5: Parse([0, 0], ["N/A", "b"], [1, ROOT], ["det", "root"], ["X", "Y"], ["", "F=G"]),
        -2: Parse([0], ["c"], [ROOT], ["root"], ["Z"], [""]),
        9: Parse([0], ["unused"], [ROOT], ["root"], ["Z"], [""]),
    }
    for name, shards in {"one": [[5, -2]], "other": [[9, 5], [-2], [5]]}.items():
        store = ParseStore(tmp_path, {"name": name, "checksum": ""})
        for ids in shards:
            store.add(ids, [parses[k] for k in ids])
        write_triplets(tmp_path / f"{name}.parquet", store.select(pa.array([-2, 5]).to_numpy()))
    assert (tmp_path / "one.parquet").read_bytes() == (tmp_path / "other.parquet").read_bytes()
    assert pd.read_parquet(tmp_path / "one.parquet").values.tolist() == [
        [-2, 0, 0, "c", -1, "root", "Z", ""],
        [5, 0, 0, "N/A", 1, "det", "X", ""],
        [5, 1, 0, "b", -1, "root", "Y", "F=G"],
    ]


def test_a_table_of_another_format_is_refused(tmp_path):
    pd.DataFrame({"a": [1]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="format version None"):
        read_table(tmp_path / "a.parquet")


def parse_many(folder, workers):
    texts = [
        f"Understandably, {k} internationally distinguished archaeologists disagreed."
        for k in range(3000)
    ]
    table = pa.table({"text_id": list(map(text_id, texts)), "text": texts})
    model = fetch_parser("spacy", DownloadSettings())
    return parse_missing(table, model, ParseStore(folder, model.identity), workers)


def test_a_killed_parse_keeps_its_shards_and_leaves_no_worker(spacy_model, tmp_path):
    store = ParseStore(tmp_path, spacy_model.identity)
    program = (
        "import pathlib, tests.text.syntax.test_parsing as t;"
        f"t.parse_many(pathlib.Path({str(tmp_path)!r}), 1)"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=PROJECT) as process:
        while not len(store.known_ids()) and process.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    _, left = psutil.wait_procs(workers, timeout=10)
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)

    kept = len(store.known_ids())
    assert 0 < kept < 3000
    assert parse_many(tmp_path, 2) == 3000 - kept
    assert parse_many(tmp_path, 2) == 0
    assert len(set(store.known_ids())) == len(store.known_ids()) == 3000


def test_spacy_forgets_new_words_and_gives_the_same_trees_in_any_batch(spacy_parser, monkeypatch):
    texts = ["There's a zxqv here, and it is there. I can't!", "x", "Ünï 3.5% :-)", ""]
    texts += BUILT_IN.read_text().splitlines()
    together = spacy_parser.parse(texts)
    assert "zxqv" in together[0].word and "zxqv" not in spacy_parser.nlp.vocab.strings
    monkeypatch.setattr("nli.text.syntax.spacy_parser.BATCH_CHARACTERS", 100)
    assert spacy_parser.parse(texts) == together


def test_stanzas_identity_is_that_of_the_files_that_it_loads(stanza_folder, tmp_path):
    folder, download = (
        shutil.copytree(stanza_folder, tmp_path / "stanza"),
        DownloadSettings(folder=str(tmp_path)),
    )
    first = fetch_parser("stanza", download).identity
    assert first["checksum"] == fingerprint(sorted(folder.glob("en/*/*.pt")))
    (folder / "en/pos/unrelated.pt").write_text("unused")
    parser = fetch_parser("stanza", download)
    assert parser.identity == first and not parser.has_checksum("0")
    assert parser.has_checksum(fingerprint(sorted(folder.glob("en/*/*.pt"))))
    (folder / "en/pos/tiny.pt").write_text("changed")
    assert fetch_parser("stanza", download).identity != first
