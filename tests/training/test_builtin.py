"""The commands that rebuild the built-in parser and vectors, run on a tiny input."""

import json
from itertools import islice

import numpy as np
import pyarrow as pa
import pytest

from nli.core.files import file_hash, read_json
from nli.errors import InputError
from nli.evaluation.behaviour import BUILT_IN
from nli.text.syntax.builtin_parser import BuiltinParser
from nli.text.syntax.tree import ROOT, Parse
from nli.text.vectors.compressed import CompressedVectors
from nli.training.builtin import parser, vectors
from nli.training.builtin.texts import read_texts
from nli.training.builtin.treebank import build_treebank, training_batches


def test_vectors_are_rebuilt_and_their_making_is_recorded(tmp_path):
    vectors.rebuild([BUILT_IN], tmp_path, words=600)
    record = read_json(tmp_path / "vectors.json")
    assert record["checksum"] == file_hash(tmp_path / "vectors.npz")
    assert record["inputs"] == [{"name": "evaluation/sentences.txt", "sha256": file_hash(BUILT_IN)}]
    assert record["results"]["words"] == 600
    assert record["results"]["relative_squared_error"] < 0.05
    _, known = CompressedVectors(tmp_path).look_up(["The", ".", "baker", "because", "aardvark"])
    assert known.tolist() == [True, True, True, True, False]


def test_a_parser_is_rebuilt_and_a_second_run_reuses_the_work(
    tmp_path, spacy_parser, loaded_parser
):
    def rebuild(name):
        parser.rebuild([BUILT_IN], tmp_path / name, tmp_path / "work", steps=20)
        return read_json(tmp_path / name / "parser.json")

    record = rebuild("first")
    assert record["results"]["held_out_agreement"]["head"] > 60
    text = BUILT_IN.read_text().splitlines()[1]
    assert (
        BuiltinParser(tmp_path / "first").parse([text])[0].pos == spacy_parser.parse([text])[0].pos
    )

    written = {file: file.stat().st_mtime_ns for file in (tmp_path / "work").rglob("*.*")}
    assert rebuild("second") == record
    assert {file: file.stat().st_mtime_ns for file in (tmp_path / "work").rglob("*.*")} == written


def test_examples_keep_their_tree_without_their_capitals_and_final_mark():
    parse = Parse(
        [0] * 3, ["Ann", "Won", "."], [1, ROOT, 1], ["a", "root", "b"], ["X"] * 3, [""] * 3
    )
    treebank = build_treebank([pa.Table.from_pylist([{"text_id": 0, **parse._asdict()}] * 200)])
    seen = set()
    for batch in islice(training_batches(treebank, seed=0), 3):
        for words, present, heads in zip(batch.word, batch.present, batch.head, strict=True):
            seen.add(" ".join(np.take(treebank.vocabulary, words[present])))
            assert set(heads[present]) == {1}
    assert seen == {
        text + mark for text in ("Ann Won", "Ann won", "ann won") for mark in ("", " .")
    }


def test_texts_are_read_from_json_lines_once_each(tmp_path):
    rows = [{"text": "One.\nTwo."}, {"sentence1": "Two.", "sentence2": " Three. ", "label": "x"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert read_texts(tmp_path / "a.jsonl") == ["One.", "Two.", "Three."]
    (tmp_path / "b.jsonl").write_text('{"label": "x"}')
    with pytest.raises(InputError, match="holds no text"):
        read_texts(tmp_path / "b.jsonl")
