import csv
import gzip
import json
import random
import re

import pandas as pd
import pytest

from nli.corpus.cleaning import clean_text
from nli.corpus.columns import PASSAGE_FIELDS, Columns
from nli.corpus.labelling import LabelReader
from nli.corpus.labels import LABELS
from nli.corpus.pairs import collect, read_split
from nli.corpus.records import read_records
from nli.errors import InputError
from tests.support.data import json_lines
from tests.support.files import HEADER, ROWS, table, triples, unquoted, workbook, write
from tests.support.workspace import SHARED


def read(path, content, **columns):
    write(path.parent, {path.name: content})
    labelling = LabelReader(LABELS)
    split = collect(read_records(path, Columns(**columns)), path.name, labelling)
    return triples(split.labelled(labelling.resolve_meanings(LABELS)))


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
NUMBERED = [(p, h, LABELS.index(label)) for p, h, label in ROWS]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
LETTERS = [(p, h, label[0]) for p, h, label in ROWS]
VERDICTS = dict(zip(LABELS, ["SUPPORTS", "NOT ENOUGH INFO", "REFUTES"], strict=True))
FORMS = {
    **{f"{x}.json": FRAME.to_json(orient=x) for x in ("columns", "split", "index", "table")},
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "nan.json": json.dumps([row | {"note": float("nan")} for row in OBJECTS]),
    "lines.txt": json_lines(ROWS),
    "lines.ndjson": json_lines(ROWS),
    "anli.csv": table(LETTERS, ("context", "hypothesis", "label")),
    "fever.csv": table([(h, p, VERDICTS[x]) for p, h, x in ROWS], ("claim", "evidence", "label")),
    "sick.tsv": table(header=("sentence_A", "sentence_B", "entailment_judgment"), delimiter="\t"),
    "qnli.tsv": unquoted([("question", "sentence", "label"), *ROWS]),
    "twins.csv": table([(*row, *row[:2]) for row in ROWS], (*HEADER, "sentence1", "sentence2")),
    "named.csv": table(
        [(p, h, 2 - LABELS.index(x), x) for p, h, x in ROWS], (*HEADER, "label_text")
    ),
    "commas.csv": table([(p, h, f"{label},0") for p, h, label in NUMBERED], delimiter=";"),
    "exponents.csv": table([(p, h, f"{label}E+00") for p, h, label in NUMBERED]),
    "from-r.csv": table([*ROWS, ("a", "b", "NA"), ("", "", "'-")]),
    "joined.csv": table(ROWS[:2]) + "\ufeff" + table(ROWS[2:], quoting=csv.QUOTE_ALL),
    "invisible.csv": table([(f"{p[:2]}\u00ad{p[2:]}", f"\u200b{h}\u200d", x) for p, h, x in ROWS]),
    "spare-sheet.xlsx": workbook([HEADER], [HEADER, *ROWS], [HEADER]),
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
    ("a.csv", "a,b,neutral\n", "has no header with premise and hypothesis. It begins 'a', 'b', "),
    ("a.csv", "Title\nx;y, z;w\nc;d;e\n", "It begins 'x', 'y, z', 'w'. If those are its columns"),
    (
        "a.csv",
        table(header=(*PASSAGE_FIELDS, "gold")),
        "Its columns are 'premise', 'hypothesis', 'gold'",
    ),
    (
        "a.csv",
        table([("a", "b", "e", "c")], (*HEADER, "sentence1")),
        "row 2: 'sentence1' and 'prem",
    ),
    ("a.csv", table() + table(header=("hypothesis", "premise", "label")), "row 6: a second header"),
    ("a.csv", table([("a", "b", "2.5")]), "row 2: the label is 2.5"),
    ("a.json", "[" * 100_000, "nested too deeply"),
    ("a.jsonl", "[" * 100_000, "row 1: not a JSON object"),
    ("a.json", '{"premise": ["a"], "hypothesis": []}', "columns of different lengths"),
    ("a.xlsx", workbook([HEADER, ("a", "b", "=D1")]), "cell C2: a formula with no saved value"),
    ("a.xlsx", workbook([HEADER, *ROWS], [("A b", "C d", 0)]), "the sheet 'Sheet2' has rows of"),
    ("a.csv", table([ROWS[0], ("a", "b", "maybe")]), "a.csv, row 3: unknown label 'maybe'"),
    ("a.csv", table([("a", "b", "0")]), "row 2: 'a' / 'b'"),
    ("a.json", '[{"premise": "a", "hypothesis": "b", "label": 0},', "a.json is not valid JSON"),
    ("a.json", '{"a": [{"premise": 1}], "b": [{"premise": 1}]}', "has rows under both"),
    ("a.json", "[1, 2]", "row 1: not a JSON object"),
    ("a.xlsx", "not a workbook", "a.xlsx cannot be read"),
    ("a.xlsx", workbook([HEADER, *ROWS], [HEADER, *ROWS]), "has tables on the sheets"),
    (
        "a.xlsx",
        workbook([["Title"], [], HEADER, ("a", None, "e")]),
        "row 4: the hypothesis is empty",
    ),
    ("a.csv", table([("a", " ", "neutral")]), "row 2: the hypothesis is empty"),
    ("a.csv", table([]) + "a, b,c,neutral\n", "row 2: 4 fields under a header of 3"),
    ("a.csv", table([("a", "b")]), "row 2: 2 fields"),
    ("a.csv", table(header=(*HEADER, "Label")), "two columns are named 'label'"),
    ("a.csv", table().encode("cp1252"), "line 5: not UTF-8 text. Save the file as UTF-8, or name"),
    ("a.jsonl", json_lines(ROWS) + "{", "row 5: not a JSON object"),
    (
        "a.jsonl",
        '{"premise": "a", "label": "neutral"}',
        "for the passages. Its columns are 'premise', 'label'",
    ),
    ("a.jsonl", json_lines([([["a"]], "b", "neutral")]), "row 1: the premise is [['a']]"),
    ("a.jsonl", json_lines([("\ud800", "b", "neutral")]), "row 1: the premise is"),
    ("a.jsonl.gz", FORMS["packed.JSONL.GZ"][:-12], "a.jsonl.gz cannot be read"),
    ("a.parquet", "not parquet", "a.parquet cannot be read"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[case[2] for case in BAD])
def test_bad_files_are_explained(tmp_path, name, content, message):
    write(tmp_path, {name: content})
    with pytest.raises(InputError, match=re.escape(message)):
        read_split(tmp_path / name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["plain.csv", "corpus.txt"])
def test_a_named_encoding_is_used(tmp_path, name, encoding):
    assert read(tmp_path / name, FORMS[name].encode(encoding), encoding=encoding) == ROWS


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx", "headed.csv"])
def test_columns_may_be_given_by_number(tmp_path, name):
    rows = [row[::-1] for row in ROWS]
    content = {
        "a.tsv": unquoted(rows),
        "a.csv": table(rows[1:], rows[0], delimiter=";"),
        "a.xlsx": workbook(rows),
        "headed.csv": table(rows, HEADER[::-1]),
    }[name]
    names = {"premise": "3", "hypothesis": "2", "label": "1"}
    assert read(tmp_path / name, content, names=names) == ROWS


def test_a_dotted_name_reaches_into_an_object(tmp_path):
    text = "\n".join(json.dumps({"x": {"p": p, "h": h}, "y": label}) for p, h, label in LETTERS)
    names = {"premise": "x.p", "hypothesis": "x.h", "label": "y"}
    assert read(tmp_path / "a.jsonl", text, names=names) == ROWS


@pytest.mark.parametrize("field", HEADER)
def test_a_column_that_was_asked_for_must_be_there(tmp_path, field):
    assert read(tmp_path / "a.csv", table(), remembered={field: "lable"}) == ROWS
    with pytest.raises(InputError, match=r"lable.* 'premise', 'hypothesis', 'label'"):
        read(tmp_path / "a.csv", table(), names={field: "lable"})


def test_a_merged_cell_belongs_to_all_its_rows(tmp_path):
    rows = [HEADER, ("a", "b", "e"), (None, "c", None), ("d", "e", None), ("f", "g", "n")]
    found = read(tmp_path / "a.xlsx", workbook(rows, merged=["A2:A3", "C2:C3"]))
    assert found == [("a", "b", "entailment"), ("a", "c", "entailment"), ("f", "g", "neutral")]


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize(
    "text", ["Dear Jo,\nIt ran.", "Parts 1, 2, 3, 4\nend", "It, too\nran", "1,000\nran"]
)
def test_a_line_break_in_a_quoted_cell_is_text(tmp_path, text, width):
    (tmp_path / "a.csv").write_text(table([(text, "It ran.", "e")[:width]], HEADER[:width]))
    [record] = read_records(tmp_path / "a.csv", Columns(PASSAGE_FIELDS))
    assert record.fields["premise"] == text


def test_joiners_stay_in_scripts_that_spell_with_them():
    assert clean_text("क्\u200dष a\u200cb") == "क्\u200dष ab"


def test_stray_quotes_merge_no_rows_of_an_unlabelled_file(tmp_path):
    (tmp_path / "a.csv").write_text('premise,hypothesis\n"A pole,None\nIt is 2",42\n')
    with pytest.raises(InputError, match="row 2: a stray quote"):
        list(read_records(tmp_path / "a.csv", Columns(PASSAGE_FIELDS)))


def test_quotes_across_a_tab_are_text(tmp_path):
    rows = [('"Go', 'now"', "neutral")]
    assert read(tmp_path / "a.tsv", unquoted([HEADER, *rows])) == rows


@pytest.mark.skipif(not SHARED.exists(), reason="needs lines of the official files")
@pytest.mark.parametrize("name", ["snli_1.0_dev", "multinli_1.0_dev_matched"])
def test_official_text_and_json_files_agree(name):
    text, lines = (read_split(SHARED / "formats" / f"{name}.{s}").pairs for s in ("txt", "jsonl"))
    columns, count = [*HEADER, "pair_id"], min(len(text), len(lines))
    assert text.select(columns)[:count] == lines.select(columns)[:count]
