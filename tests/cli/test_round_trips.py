"""Files that have been through `nli predict`."""

import itertools
import json

import pandas as pd
import pytest

from nli.errors import InputError
from tests.support.data import toy_rows
from tests.support.files import HEADER, parquet, table
from tests.support.models import save_model

ROWS = [*toy_rows("dog cat"), ("- A dog runs.", "=It runs.", "neutral"), ("a", "b", "-")]
FORMATS = ["csv", "jsonl", "parquet"]


def passes(nli, file, formats, *options):
    for number, kind in enumerate(formats):
        output = file.with_name(f"{number}.{kind}")
        nli("predict", file, "-o", output, *options)
        yield (file := output)


@pytest.mark.parametrize("formats", [FORMATS, FORMATS[::-1], ["csv"] * 3], ids=str)
@pytest.mark.parametrize("remembered", [{}, {"label": "label"}], ids=str)
def test_a_prediction_is_never_a_gold_label(nli, spacy_model, tmp_path, formats, remembered):
    model = "--model", save_model(tmp_path / "m", spacy_model, columns=remembered)
    (file := tmp_path / "a.csv").write_text(table(ROWS))
    expected = nli("evaluate", file, *model)
    assert json.loads(expected)["accuracy"] < 1
    assert {nli("evaluate", x, *model) for x in passes(nli, file, formats, *model)} == {expected}

    file.write_text(table([row[:2] for row in ROWS], HEADER[:2]))
    for number, output in enumerate(passes(nli, file, formats, *model)):
        for column in [None, "label", "input_label"][: 2 + bool(number)]:
            with pytest.raises(InputError, match=r"has predictions in .*, and no gold labels"):
                nli("evaluate", output, *model, *["--column", f"label={column}"] * bool(column))
        assert "errors" not in nli("explain", output, *model, "--top", 1)


def test_nor_is_the_prediction_of_a_model_with_other_labels(nli, spacy_model, tmp_path):
    own = "--model", save_model(tmp_path / "m", spacy_model, labels=["no", "yes"])
    (file := tmp_path / "a.csv").write_text(table([("a", "b")], HEADER[:2]))
    nli("predict", file, *own, "-o", tmp_path / "b.csv")
    nli("predict", tmp_path / "b.csv", "-o", tmp_path / "c.csv")
    for name, column in ("b.csv", "label"), ("c.csv", "input_label"):
        with pytest.raises(InputError, match="has predictions"):
            nli("evaluate", tmp_path / name, *own, "--column", f"label={column}")


def test_gold_labels_under_another_name_are_asked_for(nli, tmp_path):
    (file := tmp_path / "a.csv").write_text(table(ROWS, (*HEADER[:2], "gold")))
    [output] = passes(nli, file, ["jsonl"])
    with pytest.raises(InputError, match=r"'gold', 'label', 'probabilities'. Rename the one"):
        nli("evaluate", output)
    assert len({nli("evaluate", x, "--column", "label=gold") for x in (file, output)}) == 1


@pytest.mark.parametrize("kind", FORMATS)
def test_the_names_of_numbers_survive(nli, tmp_path, kind):
    rows = [(p, h, k) for (p, h, _), k in zip(ROWS, itertools.cycle([0, 0, 1, 2, -1]))]
    (file := tmp_path / "a.parquet").write_bytes(parquet(rows, ["c", "e", "n"]))
    expected = nli("evaluate", file)
    assert sum(json.loads(expected)["confusion"]["contradiction"].values()) == 4
    assert {nli("evaluate", x) for x in passes(nli, file, [kind] * 2)} == {expected}


def test_ids_that_a_float_would_round_become_text(nli, tmp_path):
    ids = [2**60 + 1, 1.5]
    text = "\n".join(json.dumps({"id": x, "premise": "a", "hypothesis": "b"}) for x in ids)
    nli("predict", "-o", tmp_path / "a.parquet", stdin=text)
    assert pd.read_parquet(tmp_path / "a.parquet").id.tolist() == list(map(str, ids))
