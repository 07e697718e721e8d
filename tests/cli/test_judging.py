"""Finding errors: evaluate's groups, compare, check, and explain's filters."""

import json
import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from rich.console import Console

from nli import Predictor
from nli.cli import tables
from nli.corpus.labels import LABELS
from nli.errors import InputError
from nli.text.edits.make import KINDS
from tests.support.data import json_lines, toy_rows
from tests.support.models import save_model
from tests.support.tiny_encoder import tiny_classifier

ROWS = toy_rows("dog cat man woman bird fox")
MARKUP = "[red]\x1b[2J"


def drawn(lines):
    console = Console(width=100, color_system=None)
    with console.capture() as capture:
        console.print(*lines)
    return capture.get()


@pytest.fixture
def file(tmp_path):
    frame = pd.DataFrame(ROWS, columns=["premise", "hypothesis", "label"])
    frame.assign(Topic=["a", MARKUP, None] * 6).to_csv(tmp_path / "pairs.csv", index=False)
    return tmp_path / "pairs.csv"


def test_several_files_are_scored_apart_and_by_a_column(nli, file):
    other = file.with_name("few.csv")
    pd.read_csv(file)[::3].to_csv(other, index=False)
    found = json.loads(nli("evaluate", file, other, "--by", "topic"))
    assert found[str(other)] == json.loads(nli("evaluate", other, "--by", "Topic"))
    groups = found[str(file)]["by"]["Topic"]
    assert list(groups) == ["a", MARKUP, ""] and groups["a"].items() <= found[str(other)].items()
    text = drawn(tables.scores(found))
    assert "[red]\\x1b[2J" in text and f"{found[str(file)]['accuracy']:.1%}" in text
    with pytest.raises(InputError, match="has no column 'genre'"):
        nli("evaluate", file, "--by", "genre")


@pytest.mark.parametrize("labels", [["n", "c", "e"], ["entailment", "not_entailment"]])
def test_compare_agrees_with_each_model_alone(nli, model_folder, file, labels):
    other, output = tiny_classifier(file.with_name("c"), labels), file.with_name("differ.csv")
    found = json.loads(nli("compare", file, "--model", other, "-o", output, "--top", 2))
    frame = pd.read_csv(file)
    answers = [Predictor.load(x).predict_frame(frame)["label"] for x in (model_folder, other)]
    fold = dict.fromkeys(["neutral", "contradiction"] * (len(labels) == 2), "non-entailment")
    gold, first, second = (x.replace(fold) for x in (frame["label"], *answers))
    ours, theirs = found["models"].values()
    assert [ours["accuracy"], theirs["accuracy"]] == [(x == gold).mean() for x in (first, second)]
    assert theirs["difference"] == pytest.approx(theirs["accuracy"] - ours["accuracy"])
    assert 0 < theirs["p"] <= 1 and "p" not in ours and ours["pairs_a_second"] > 0
    differing = pd.read_csv(output)
    assert list(differing["row"] - 2) == list(frame.index[first != second])
    assert found["differing"] == len(differing) and len(found["examples"]) == min(len(differing), 2)
    assert f"They differ on {len(differing)} of 18" in drawn(tables.comparison(found))


def test_compare_needs_two_models_of_one_task_and_no_labels(nli, file, spacy_model):
    own = save_model(file.with_name("own"), spacy_model, labels=["no", "yes"])
    for more, message in ([], "twice or more"), (["--model", own], "of one task"):
        with pytest.raises(InputError, match=message):
            nli("compare", file, *more)
    other = save_model(file.with_name("other"), spacy_model, {"name": "arcs"})
    found = json.loads(nli("compare", "--model", other, stdin="premise,hypothesis\na b,c d\n"))
    assert "Accuracy" not in drawn(tables.comparison(found)) and found["pairs"] == 1


def test_check_scores_every_kind_and_says_whether_it_was_trained_on(nli, spacy_model, tmp_path):
    found = json.loads(nli("check", "--pairs", 10))
    assert list(found["kinds"]) == list(KINDS) and found["trained_on_edits"] is None
    assert all(x["pairs"] == 10 and x["accuracy"] < 1 for x in found["kinds"].values())
    failures = [pair for kind in found["kinds"].values() for pair in kind["failures"]]
    again = json.loads(nli("evaluate", stdin=json_lines([list(x.values())[:3] for x in failures])))
    assert again["accuracy"] == 0

    tuned = save_model(
        tmp_path / "m", spacy_model, training={"start": {"name": "x", "data": {"edits": {}}}}
    )
    (own := tmp_path / "own.txt").write_text("\nAt noon, the tall wizard pushed a red cart.\n")
    found = json.loads(nli("check", own, "--pairs", 10, "--top", 9, "--model", tuned))
    assert "wizard" in str(found["kinds"]["swap"]) and "names" in found["no_sentence_fit"]
    assert "was trained on such edits" in drawn(tables.behaviour(found))
    own.write_text("premise,hypothesis\n?,!\n")
    with pytest.raises(InputError, match="No sentence can be edited"):
        nli("check", own)


def test_explain_filters_by_gold_and_predicted_label(nli, file):
    counts = json.loads(nli("evaluate", file))["confusion"]

    def shown(*options, **given):
        found = json.loads(nli("explain", *options, "--format", "json", "--top", 99, **given))
        return [(x["gold_label"], x["label"]) for x in found]

    usual = max(counts, key=lambda label: counts["neutral"][label])
    for gold, row in counts.items():
        assert (
            shown(file, "--gold", gold.upper(), "--predicted", usual)
            == [(gold, usual)] * row[usual]
        )
        assert len(shown(file, "--gold", gold)) == sum(row.values()) - row[gold]
    unlabelled = json_lines([(p, h, "-") for p, h, _ in ROWS])
    assert len(shown("--predicted", usual, stdin=unlabelled)) == sum(
        x[usual] for x in counts.values()
    )
    with pytest.raises(InputError, match="There is no label 'maybe'"):
        shown(file, "--gold", "maybe")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_filters_too(nli, file):
    rows = [(p, h, label) for p, h, _ in ROWS for label in LABELS]
    (file := file.with_suffix(".jsonl")).write_text(json_lines(rows))
    nli("explain", file, "--top", 99, "-o", html := file.with_name("a.html"))
    errors = json.loads(nli("explain", file, "--top", 99, "--format", "json"))
    gold = errors[0]["gold_label"]
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(html.as_uri())
        page.select_option("[name=gold]", gold)
        kept = [x["premise"]["text"] for x in errors if x["gold_label"] == gold]
        assert page.locator("section:visible").count() == len(kept) < len(errors)
        page.fill("[name=words]", "FOX")
        assert page.locator("section:visible").count() == sum("fox" in x for x in kept) < len(kept)
