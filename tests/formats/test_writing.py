import io
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nli.formats.write import WRITERS, kind_of

READ_CHECK_AND_WRITE = """
import io, sys
from pathlib import Path
from nli.corpus import labelling, roles, settings
from nli.corpus.cleaning import clean_pair
from nli.corpus.language import is_foreign
from nli.corpus.records import read_records
from nli.formats.write import WRITERS

for name in sys.argv[1:]:
    [record] = read_records(Path(name))
    assert not is_foreign(*clean_pair(record.fields, record.place))
    for file_format in ("csv", "jsonl"):
        WRITERS[file_format](io.BytesIO(), [record.fields], {"premise": {"str"}})
print(*sys.modules)
"""


def written(file_format, rows, columns):
    stream = io.BytesIO()
    WRITERS[file_format](stream, rows, columns)
    return stream.getvalue()


def test_text_files_need_no_slow_library(tmp_path):
    files = tmp_path / "a.csv", tmp_path / "a.jsonl"
    files[0].write_text("premise,hypothesis,label\nA dog runs.,It moves.,entailment\n")
    files[1].write_text('{"premise": "A dog runs.", "hypothesis": "It moves.", "label": 0}')
    output = subprocess.check_output(
        [sys.executable, "-c", READ_CHECK_AND_WRITE, *files], text=True
    )
    slow = {"torch", "spacy", "transformers", "pandas", "dvc", "pyarrow", "openpyxl"}
    assert slow & set(output.split()) == set()


@pytest.mark.parametrize(
    ("values", "expected_type", "expected_values"),
    [
        ([True, None], pa.bool_(), [True, None]),
        ([1, 2**60], pa.int64(), [1, 2**60]),
        ([1, 0.5], pa.float64(), [1.0, 0.5]),
        ([0.5, 2**60], pa.string(), ["0.5", str(2**60)]),
        (["a", [1]], pa.string(), ["a", "[1]"]),
        ([None], pa.string(), [None]),
    ],
)
def test_a_parquet_column_loses_no_value(values, expected_type, expected_values):
    columns = {"value": set(map(kind_of, values)), "probability": "float32", "own": pa.int8()}
    data = written("parquet", [{"value": value} for value in values], columns)
    table = pq.read_table(io.BytesIO(data))
    assert table.schema.types == [expected_type, pa.float32(), pa.int8()]
    assert table["value"].to_pylist() == expected_values


def test_json_has_null_for_nan_at_any_depth():
    line = written("jsonl", [{"a": float("nan"), "b": [{"c": float("inf")}, 1.5]}], {})
    assert json.loads(line) == {"a": None, "b": [{"c": None}, 1.5]}


@pytest.mark.parametrize("columns", [{"a": "string"}, pa.schema({"a": pa.string()})])
def test_csv_escapes_formulas_but_not_numbers(columns):
    rows = [{"a": "=1+1"}, {"a": "-1.5"}, {}]
    assert written("csv", rows, columns) == b'"a"\n"\'=1+1"\n"-1.5"\n""\n'
