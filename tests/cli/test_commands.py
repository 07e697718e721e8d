import csv
import io
import json
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from nli.errors import InputError
from tests.support.files import HEADER, table
from tests.support.models import nli_process, save_model
from tests.support.workspace import PROJECT

FILE = """id,Premise,hypothesis,Label,note,
007,A dog runs.,=1+1,neutral,N/A,
-1,A dog runs.,"An animal, running.",whatever,@x;=y,
007,A cat sleeps.,None,,,
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "pairs.csv").write_text(FILE)
    return tmp_path / "pairs.csv"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_rows_keep_their_order_and_columns(nli, file):
    rows = lines(nli("predict", file))
    theirs = ["id", "Premise", "hypothesis", "gold_label", "note"]
    assert [list(row) for row in rows] == [[*theirs, "label", "probabilities"]] * 3
    assert [[row[name] for name in theirs] for row in rows] == [
        cells[:5] for cells in list(csv.reader(io.StringIO(FILE)))[1:]
    ]
    [single] = lines(nli("predict", "-p", "A cat sleeps.", "-h", "None"))
    assert single["probabilities"] == pytest.approx(rows[2]["probabilities"], abs=1e-6)


def test_standard_input_may_be_a_table_or_our_own_output(nli, file):
    first = nli("predict", file)
    assert nli("predict", stdin=FILE) == first
    for old, new in zip(lines(first), lines(nli("predict", "-", stdin=first)), strict=True):
        assert new == old | {f"input_{name}": old[name] for name in ("label", "probabilities")}


def test_csv_holds_no_formula_and_parquet_holds_the_text_itself(nli, file, tmp_path):
    expected = [row["probabilities"]["neutral"] for row in lines(nli("predict", file))]
    for name in "out.CSV", "out.parquet":
        assert nli("predict", file, "-o", tmp_path / name) == ""
    sheet = pd.read_csv(tmp_path / "out.CSV", dtype={"id": str}, keep_default_na=False)
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert (sheet.hypothesis[0], sheet.note[1], sheet.id[1]) == ("'=1+1", "'@x;=y", "-1")
    assert (table.hypothesis[0], table.note[1], table.id[0]) == ("=1+1", "@x;=y", "007")
    assert sheet.p_neutral.tolist() == table.p_neutral.tolist() == pytest.approx(expected)


def test_a_column_that_comes_late_or_changes_type_is_kept(nli, tmp_path):
    extras = [{"a": 1, "n": 1}, {"a": [2], "n": 2.5, "late": True}]
    text = "".join(json.dumps({"premise": "x", "hypothesis": "y"} | x) + "\n" for x in extras)
    nli("predict", "-o", tmp_path / "a.parquet", stdin=text)
    nli("predict", tmp_path / "a.parquet", "-o", tmp_path / "b.parquet")
    table = pd.read_parquet(tmp_path / "b.parquet", columns=["a", "n", "late"])
    assert table.to_numpy().tolist() == [["1", 1, None], ["[2]", 2.5, True]]


def test_a_bad_row_leaves_the_old_output_alone(nli, file, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    for row, message in (
        (",a,,,,", "the hypothesis is empty"),
        (f",{'a! ' * 200},{'b! ' * 200},,,", "400 by 400"),
    ):
        file.write_text(FILE + row)
        with pytest.raises(InputError, match=rf"pairs\.csv, row 5: {message}"):
            nli("predict", file, "-o", tmp_path / "out.jsonl")
    assert {x.name for x in tmp_path.iterdir()} == {"out.jsonl", "pairs.csv"}
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_no_input_or_folder_is_overwritten(nli, file, model_folder, tmp_path):
    (tmp_path / "link.csv").symlink_to(file)
    for output in file, tmp_path / "link.csv", model_folder / "model.json", tmp_path:
        with pytest.raises(InputError, match="Name another output"):
            nli("predict", file, "-o", output, "--format", "csv")
    with file.open() as redirected:
        done = nli_process("predict", "--model", model_folder, "-o", file, stdin=redirected)
    assert (done.returncode, file.read_text()) == (1, FILE)
    assert "is an input" in done.stderr


def test_an_output_keeps_its_permissions(nli, file, tmp_path):
    (output := tmp_path / "out.csv").touch(0o600)
    nli("predict", file, "-o", output)
    assert output.stat().st_mode & 0o777 == 0o600 and "p_neutral" in output.read_text()


def test_an_open_file_is_written_to_and_never_replaced(nli, file, tmp_path):
    with (tmp_path / "log").open("a+") as log:
        print("before", file=log, flush=True)
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        nli("predict", file, "-o", tmp_path / "link")
    expected = nli("predict", file, "-o", "/dev/stdout")
    assert (tmp_path / "log").read_text() == f"before\n{expected}" and len(lines(expected)) == 3


def test_ctrl_c_ends_with_one_line_and_leaves_no_draft(model_folder, file, tmp_path):
    file.write_text(table((f"The dog {k} runs.", "It runs.", "e") for k in range(20_000)))
    command = [sys.executable, "-m", "nli", "predict", file, "--model", model_folder, "-o"]
    with subprocess.Popen([*command, tmp_path / "a.csv"], stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".partial-*/*")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.readlines()[1:], process.wait()) == ([b"Interrupted.\n"], 130)
    assert list(tmp_path.iterdir()) == [file]


def test_a_model_with_its_own_labels_is_scored_on_those(nli, spacy_model, file, tmp_path):
    model = "--model", save_model(tmp_path / "m", spacy_model, labels=["no", "yes"])
    file.write_text(table([("a", "b", "Yes"), ("c", "d", "YES"), ("e", "f", "no")]))
    confusion = json.loads(nli("evaluate", file, *model))["confusion"]
    assert {gold: sum(row.values()) for gold, row in confusion.items()} == {"no": 1, "yes": 2}
    assert 'class="bar class-1"' in nli("explain", file, *model, "--format", "html")
    with pytest.raises(InputError, match="row 2: unknown label 'Yes'"):
        nli("evaluate", file)


def test_a_files_language_must_be_the_one_that_it_is_read_as(nli, file):
    rows = [("Es ist < 5 Grad.", "Es ist kalt.", "e", "de"), ("Es ist da.", "Gut.", "n", "German")]
    file.write_text(table(rows, (*HEADER, "language")))
    with pytest.raises(InputError, match=r"row 2: the language is 'de'.*--language"):
        nli("evaluate", file)
    found = nli("evaluate", file, "--language", "de", "--translator", "google/flan-t5-small")
    assert json.loads(found)["translation_faults"] == {"lost characters": 1}


def test_evaluate_counts_what_predict_gives(nli, file):
    pairs = [f"The {x} runs,A {y} sleeps" for x in ("dog", "man") for y in ("cat", "big dog")]
    gold = ["entailment", "neutral", "contradiction", "neutral"]
    rows = [f"{pair},{label}" for pair, label in zip(pairs, gold, strict=True)]
    file.write_text("\n".join(["premise,hypothesis,label", *rows, "a,b,-"]))
    outcomes = [(x["gold_label"], x["label"]) for x in lines(nli("predict", file))][:4]
    found = json.loads(nli("evaluate", file))
    assert (found["pairs"], found["unlabelled"]) == (4, 1)
    assert found["accuracy"] == sum(a == b for a, b in outcomes) / 4
    assert all(found["confusion"][a][b] == outcomes.count((a, b)) for a, b in outcomes)


def test_a_file_is_read_as_the_models_own_corpus_was(nli, spacy_model, file, tmp_path):
    file.write_text("text,claim,label\na,b,0\nc,d,0\ne,f,1\n")
    named = "--column", "premise=text", "--column", "hypothesis=claim"
    with pytest.raises(InputError, match="nothing says what they mean"):
        nli("evaluate", file, *named)
    order = ["non-entailment", "entailment"]
    columns = {"premise": "text", "hypothesis": "claim"}
    model = save_model(tmp_path / "m", spacy_model, columns=columns, numbered_labels=order)
    found = nli("evaluate", file, "--model", model)
    told = nli("evaluate", file, *named, "--labels", "Non_Entailment, entailment")
    assert json.loads(found) | {"model": ""} == json.loads(told) | {"model": ""}
    assert [sum(json.loads(found)["confusion"][label].values()) for label in order] == [2, 1]


def test_a_folder_of_format_1_predicts_from_raw_text(nli, tmp_path):
    stored = PROJECT / "tests/stored/1"
    model = shutil.copytree(stored / "model", tmp_path / "model")
    file = stored / "predictions/test.parquet"
    rows = lines(nli("predict", file, "--model", model, "--vectors", stored / "vectors.txt"))
    for row in rows:
        stored_shares = {label: row[f"input_p_{label}"] for label in row["probabilities"]}
        assert row["probabilities"] == pytest.approx(stored_shares, abs=1e-5)
    assert len(rows) > 1


def test_help_imports_nothing_heavy():
    done = nli_process("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout and "typer" in imported
    assert not imported & {"torch", "numpy", "pandas", "pyarrow", "pydantic", "spacy"}
