"""The tables that a notebook holds."""

from html import unescape

import datasets
import numpy as np
import pandas as pd
import pytest

import nli
from nli.corpus.labels import LABELS
from nli.errors import InputError
from tests.support.data import toy_rows

ROWS = [*toy_rows("dog woman"), ("premise", "hypothesis", "neutral")]
FRAME = pd.DataFrame(ROWS, columns=["premise", "hypothesis", "label"], index=list("zyxwvuu"))
NAMES = datasets.ClassLabel(names=list(LABELS[::-1]))
DATASET = datasets.Dataset.from_dict(FRAME.to_dict("list")).cast_column("label", NAMES)
TABLES = {
    "frame": FRAME,
    "other names": FRAME.set_axis(["Sentence1", "Sentence2", "gold_label"], axis=1),
    "categories": FRAME.astype("category"),
    "columns": FRAME.to_dict("list"),
    "series": dict(FRAME),
    "records": FRAME.to_dict("records"),
    "dataset": DATASET,
    "formatted dataset": DATASET.with_format("torch"),
    "streamed dataset": DATASET.to_iterable_dataset(),
}


@pytest.fixture
def model(model_folder, loaded_parser):
    return nli.Predictor.load(model_folder)


@pytest.mark.parametrize("name", TABLES)
def test_every_table_gives_what_its_tuples_give(model, name):
    assert model.predict(TABLES[name]) == model.predict(row[:2] for row in ROWS)
    assert model.evaluate(TABLES[name]) == model.evaluate(ROWS)


def test_predictions_come_back_on_the_frames_index(model):
    renamed = FRAME.rename(columns={"premise": "text"})
    found = model.predict_frame(renamed, columns={"premise": "text"})
    expected = model.predict(FRAME)
    assert found.index.equals(FRAME.index) and list(found["label"]) == [x.label for x in expected]
    assert list(found["p_neutral"]) == [x.probabilities["neutral"] for x in expected]
    assert list(model.predict_frame(FRAME[:0])) == list(found) and model.predict([]) == []
    assert model.predict(FRAME.iloc[0].to_dict())[0].label == expected[0].label


def test_numbered_and_missing_labels_and_groups(model):
    numbered = FRAME.assign(
        label=[*map(LABELS.index, FRAME["label"][:-1]), np.nan], kind=list("aaaabbb")
    )
    with pytest.raises(InputError, match="nothing says what they mean"):
        model.evaluate(numbered)
    found = model.evaluate(numbered, labels=LABELS, by="Kind")
    assert (found["unlabelled"], found["confusion"]) == (1, model.evaluate(FRAME[:-1])["confusion"])
    for kind, rows in {"a": FRAME[:4], "b": FRAME[4:-1]}.items():
        assert found["by"]["kind"][kind].items() <= model.evaluate(rows).items()


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (FRAME.assign(premise=["a", pd.NA, *"abcde"]), "DataFrame, row 2: the premise is empty"),
        (FRAME[["premise"]], "no pair of columns"),
        ({"premise": ["a"], "hypothesis": ["a", "b"]}, "differ in length"),
        (datasets.DatasetDict(train=DATASET), "has the splits train"),
        ("pairs.csv", "Pass a DataFrame"),
        (ROWS, r"Pass a list of \(premise, hypothesis\)"),
    ],
    ids=range(6),
)
def test_a_bad_table_is_explained(model, pairs, message):
    with pytest.raises(InputError, match=message):
        model.predict(pairs)


def test_explanations_are_the_same_in_a_batch_and_draw_themselves(model):
    pairs = [row[:2] for row in ROWS] + [('"></iframe><img src=x>', "a")]
    together = model.explain(pairs)
    for pair, found in zip(pairs, together, strict=True):
        [alone] = model.explain([pair])
        for (_, one, _), (_, other, _) in zip(found.sides, alone.sides, strict=True):
            for a, b in zip(one.triplets, other.triplets, strict=True):
                # In int8, another order of summation occasionally rounds a value the other way.
                assert a.push == pytest.approx(b.push, abs=0.05)
                assert a.alignment == pytest.approx(b.alignment, abs=0.01)
    drawn = together[-1]._repr_html_()
    assert drawn.count("<") == 2 and "<svg" in unescape(drawn) and "<img" not in unescape(drawn)
    assert unescape(together._repr_html_()).count("<section") == len(pairs)
