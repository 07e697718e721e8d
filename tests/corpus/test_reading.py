import csv
import gzip
import io
import json
import random
import re

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nli.core.download import DownloadSettings
from nli.corpus.columns import SIDES, Columns
from nli.corpus.labels import LABELS
from nli.corpus.settings import DataSettings
from nli.corpus.sources import find_files, load_corpus, read_split
from nli.errors import InputError
from nli.formats.read import read_rows
from tests.support.data import json_lines, toy_rows
from tests.support.workspace import SHARED

HEADER = ("premise", "hypothesis", "label")
ROWS = [
    ('"Hello," she said; he left.', "N/A", "neutral"),
    ('"A 6 foot pole', "None", "entailment"),
    ('It is 6 foot 2"', "42", "contradiction"),
    ("Un café, s'il vous plaît", "nan", "neutral"),
]


def table(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def unquoted(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    pairs = read_split(path).pairs
    return [tuple(row.values()) for row in pairs.select(HEADER).to_pylist()]


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
NUMBERED = [(p, h, LABELS.index(label)) for p, h, label in ROWS]
FORMS = {
    "list.json": "\ufeff" + json.dumps(OBJECTS, indent=2),
    "wrapped.json.gz": gzip.compress(json.dumps({"version": 1, "data": OBJECTS}).encode()),
    "lines.json": json_lines(ROWS),
    "no-suffix": json_lines(ROWS),
    "sheet.xlsx": workbook(
        [["Notes"]],
        [["My pairs"], [], HEADER, *[(p, 42 if h == "42" else h, x) for p, h, x in NUMBERED]],
    ),
    "hugging-face.parquet": pd.DataFrame(NUMBERED, columns=HEADER).to_parquet(),
    "floats.csv": table([(p, h, float(label)) for p, h, label in NUMBERED]),
    "official.jsonl": json_lines(ROWS),
    "blank-lines.jsonl": "\ufeff\n" + json_lines(ROWS).replace("\n", "\r\n\r\n"),
    "packed.JSONL.GZ": gzip.compress(json_lines(ROWS).encode()),
    "frame.parquet": pd.DataFrame(ROWS, columns=HEADER).to_parquet(),
    "plain.csv": table(),
    "windows.csv": "\ufeff" + table(lineterminator="\r\n"),
    "old-mac.csv": table(lineterminator="\r"),
    "semicolons.csv": table(delimiter=";"),
    "all-quoted.csv": table(quoting=csv.QUOTE_ALL),
    "title.csv": "My pairs, 2nd draft,\n,,\n" + table() + ",,\n\n",
    "shouting.csv": table(
        [(f" {p} ", h.replace(" ", "  "), f"{label.upper()} ") for p, h, label in ROWS],
        (" Sentence 1", "SENTENCE2", "Gold Label "),
    ),
    "line-breaks.csv": table([(p.replace(" ", "\n"), *rest) for p, *rest in ROWS]),
    "spreadsheet.tsv": table(delimiter="\t"),
    "corpus.txt": unquoted([HEADER, *ROWS]),
    "glue.tsv": unquoted(
        [
            ("sentence1", "sentence2", "label1", "gold_label"),
            *((p, h, *["neutral"] * (1 + k), label) for k, (p, h, label) in enumerate(ROWS)),
        ]
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pairs(tmp_path, name):
    assert read(tmp_path / name, FORMS[name]) == ROWS


def test_two_stray_quotes_do_not_merge_rows(tmp_path):
    assert read(tmp_path / "a.tsv", unquoted([HEADER, *ROWS[1:3]])) == ROWS[1:3]
    with pytest.raises(InputError, match="row 2: a stray quote"):
        read(tmp_path / "a.csv", unquoted([HEADER, *ROWS[1:3]]).replace("\t", ","))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_text_survives_a_spreadsheet(tmp_path, delimiter):
    rng = random.Random(0)

    def text():
        return "".join(rng.choices("ab \"',;\t\né", k=rng.randint(0, 8))) + rng.choice('x"')

    for _ in range(30):
        rows = [(text(), text(), "neutral") for _ in range(4)]
        expected = [tuple(" ".join(cell.split()) for cell in row) for row in rows]
        assert read(tmp_path / "a.csv", table(rows, delimiter=delimiter)) == expected


def test_rows_without_a_gold_label_are_dropped_and_counted(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(json_lines([("a", "b", "-"), ("a", "b", -1), ("c", "d", "neutral")]))
    split = read_split(path)
    assert (split.unlabelled, split.pairs["row"].to_pylist()) == (2, [3])


BAD = [
    ("a.csv", "", "a.csv is empty"),
    ("a.jsonl", "\n", "a.jsonl holds no labelled pairs"),
    ("a.csv", table([]), "a.csv holds no labelled pairs"),
    ("a.csv", "a,b,neutral\n", "a.csv has no header"),
    ("a.csv", table([ROWS[0], ("a", "b", "maybe")]), "a.csv, row 3: unknown label 'maybe'"),
    ("a.csv", table([("a", "b", "0")]), "row 2: the only numbers among the labels are 0, so"),
    ("a.csv", table([("a", "b", "1"), ("a", "c", "3")]), "row 3: the label is 3, and only 0 to 2"),
    ("a.json", '[{"premise": "a", "hypothesis": "b", "label": 0},', "near row 1: not valid JSON"),
    ("a.json", '{"a": [{"premise": 1}], "b": [{"premise": 1}]}', "has pairs under both"),
    ("a.json", "[1, 2]", "has no object with a premise"),
    ("a.xlsx", "not a workbook", "a.xlsx cannot be read"),
    ("a.xlsx", workbook([HEADER, *ROWS], [HEADER]), "has pairs on the sheets"),
    ("a.xlsx", workbook([["Title"], [], HEADER, ("a", None, 0)]), "row 4: the hypothesis is empty"),
    ("a.csv", table([("a", " ", "neutral")]), "row 2: the hypothesis is empty"),
    ("a.csv", table([]) + "a, b,c,neutral\n", "row 2: 4 fields under a header of 3"),
    ("a.csv", table([("a", "b")]), "row 2: 2 fields"),
    ("a.csv", table(header=(*HEADER, "Label")), "two columns are named 'label'"),
    ("a.csv", table().encode("cp1252"), "row 5: not UTF-8"),
    ("a.jsonl", json_lines(ROWS) + "{", "row 5: not a JSON object"),
    ("a.jsonl", '{"premise": "a", "label": "neutral"}', "row 1: no hypothesis"),
    ("a.jsonl", json_lines([(["a"], "b", "neutral")]), "row 1: the premise is ['a']"),
    ("a.jsonl", json_lines([("\ud800", "b", "neutral")]), "row 1: the premise is"),
    ("a.jsonl.gz", FORMS["packed.JSONL.GZ"][:-12], "a.jsonl.gz cannot be read"),
    ("a.parquet", "not parquet", "a.parquet cannot be read"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[case[2] for case in BAD])
def test_bad_files_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    ("names", "outcome"),
    [
        ("Train.CSV dev_a.tsv dev_b.jsonl.gz test.parquet README.md", "train dev_a dev_b test"),
        ("train.csv train.csv.dvc dev.csv", "train dev"),
        ("dev.csv", "no training file"),
        ("train.xlsx test.json", "train test"),
        ("train.csv train.tsv dev.csv", "both the split train"),
        ("train.csv dev.csv test.docx", "test.docx is of a type"),
    ],
)
def test_file_names_make_the_splits(tmp_path, names, outcome):
    for name in names.split():
        (tmp_path / name).touch()
    if outcome.startswith("train"):
        assert list(find_files(tmp_path)) == outcome.split()
    else:
        with pytest.raises(InputError, match=outcome):
            find_files(tmp_path)


def load(folder, files, **settings):
    for name, content in files.items():
        (folder / name).write_text(content)
    settings = DataSettings(corpus="folder", folder=str(folder), **settings)
    return load_corpus(settings, DownloadSettings())


def test_the_settings_name_other_columns_and_order_the_numbers(tmp_path):
    rows = [("a", "b", 1, "x"), ("c", "d", 0, "y")]
    text = table(rows, ("Hypothesis", "Claim, short", "Verdict", "label"))
    files = {"train.csv": text, "dev.csv": text}
    columns = {"premise": "hypothesis", "hypothesis": "claim, short", "label": "verdict"}
    with pytest.raises(InputError, match="are 0 and 1, so their meaning is ambiguous"):
        load(tmp_path, files, columns=columns)
    splits = load(tmp_path, files, columns=columns, labels=["non-entailment", "entailment"])
    found = splits["train"].pairs.select(HEADER).to_pandas().to_numpy().tolist()
    assert found == [["a", "b", "entailment"], ["c", "d", "non-entailment"]]


def test_a_hugging_face_file_says_what_its_numbers_mean(tmp_path):
    about = {"info": {"features": {"label": {"names": ["entailment", "not_entailment"]}}}}
    rows = pa.table({"sentence1": ["a", "b"], "sentence2": ["c", "d"], "label": [1, 0]})
    pq.write_table(
        rows.replace_schema_metadata({"huggingface": json.dumps(about)}), tmp_path / "a.parquet"
    )
    labels = read_split(tmp_path / "a.parquet").pairs["label"].to_pylist()
    assert labels == ["non-entailment", "entailment"]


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
    assert splits["dev"].shared_with(splits["train"]) == 2


def test_stray_quotes_merge_no_rows_of_an_unlabelled_file(tmp_path):
    (tmp_path / "a.csv").write_text('premise,hypothesis\n"A pole,None\nIt is 2",42\n')
    with pytest.raises(InputError, match="row 2: a stray quote"):
        list(read_rows(tmp_path / "a.csv", Columns(SIDES)))


def test_quotes_across_a_tab_are_text(tmp_path):
    rows = [('"Go', 'now"', "neutral")]
    assert read(tmp_path / "a.tsv", unquoted([HEADER, *rows])) == rows


def test_limit_takes_a_seeded_sample_of_train_alone(tmp_path):
    for name in ("train", "dev"):
        (tmp_path / f"{name}.jsonl").write_text(json_lines(toy_rows("a b c d e f g h")))

    def rows(seed):
        settings = DataSettings(corpus="folder", folder=str(tmp_path), limit=5, seed=seed)
        splits = load_corpus(settings, DownloadSettings())
        assert (len(splits["train"].pairs), len(splits["dev"].pairs)) == (5, 24)
        return splits["train"].pairs["row"].to_pylist()

    assert rows(0) == rows(0) != rows(1)


@pytest.mark.skipif(not SHARED.exists(), reason="needs lines of the official files")
@pytest.mark.parametrize("name", ["snli_1.0_dev", "multinli_1.0_dev_matched"])
def test_official_text_and_json_files_agree(name):
    text, lines = (read_split(SHARED / "formats" / f"{name}.{s}").pairs for s in ("txt", "jsonl"))
    columns, count = [*HEADER, "pair_id"], min(len(text), len(lines))
    assert text.select(columns)[:count] == lines.select(columns)[:count]
