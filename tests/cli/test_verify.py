"""`nli verify`, and `evaluate` and `compare` on documents and claims."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from rich.console import Console
from typer.testing import CliRunner

from nli.cli import tables
from nli.cli.app import app
from nli.errors import InputError
from nli.store.locate import SHIPPED
from tests.support.documents import ANSWER, NOTES, filler
from tests.support.workspace import PROJECT

TRUE, FALSE = "Mr. Ruiz was given aspirin.", "He has a history of heart failure."
HOSTILE = "<img src=x onerror=\"document.title='run'\"> [red]is[/red] \x1b[2J </script> here."


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_bytes(NOTES.replace("\n", "\r\n").encode())
    (tmp_path / "other.txt").write_text(filler(3000))
    (tmp_path / "answer.md").write_text(ANSWER)


def run(*words, stdin=None, status=0):
    result = CliRunner().invoke(app, words, stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def rows_of(*words, **options):
    return [json.loads(line) for line in run(*words, **options).splitlines()]


def test_offsets_refer_to_the_files_with_their_own_line_endings(tmp_path):
    [row] = rows_of("verify", "-s", "other.txt", "notes.md", "-t", "-", stdin=ANSWER)
    assert (row["label"], row["claim"]) == ("unsupported", ANSWER)
    evidence = row["sentences"][1]["evidence"]
    assert "notes.md" in {each["source"] for each in evidence}
    for each in evidence:
        text = (tmp_path / each["source"]).read_bytes().decode()
        assert text[each["start"] : each["end"]] == each["text"]


def test_further_files_after_text_are_claims_and_not_sources(tmp_path):
    (tmp_path / "true.md").write_text(TRUE)
    rows = rows_of("verify", "-s", "notes.md", "-t", "answer.md", "true.md")
    assert [(row["name"], row["label"]) for row in rows] == [
        ("answer.md", "unsupported"),
        ("true.md", "supported"),
    ]


def test_strict_fails_only_for_an_unsupported_claim_and_still_writes(tmp_path):
    run("verify", "-s", "notes.md", "-c", TRUE, "--strict")
    run("verify", "-s", "notes.md", "-c", TRUE, "-c", FALSE, "--strict", "-o", "out.csv", status=3)
    assert list(pd.read_csv("out.csv")["label"]) == ["supported", "unsupported"]


def test_the_text_lists_evidence_and_skipped_sentences_and_escapes_control_codes():
    text = run("verify", "-s", "notes.md", "-c", f"{ANSWER}\n\n{HOSTILE}", "--format", "text")
    assert "notes.md:4  He has no history of heart failure." in text
    assert "skipped courtesy" in text and "[red]is[/red]" in text and "\x1b" not in text


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_rows_keep_their_columns_and_the_output_can_be_read_again(suffix):
    document = NOTES if suffix == "xlsx" else f"{NOTES}\n{filler(27_000)}"
    frame = pd.DataFrame(
        {"id": [1, 2], "document": document, "claim": [TRUE, FALSE], "label": "supported"}
    )
    if suffix == "jsonl":
        frame.to_json("rows.jsonl", orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(f"rows.{suffix}", index=False)
    output = f"out.{suffix.replace('xlsx', 'csv')}"
    run("verify", f"rows.{suffix}", "-o", output, "--workers", "1")
    first, second = rows_of("verify", output, "--workers", "1")
    assert (first["label"], second["label"], second["input_label"]) == (
        "supported",
        *["unsupported"] * 2,
    )
    assert (first["document"], first["gold_label"]) == (document, "supported")
    assert json.loads(run("evaluate", output, "--workers", "1"))["true_claims_flagged"] == 0.5


def test_workers_give_the_answers_of_one_process_and_a_list_is_several_sources():
    claims = [TRUE, FALSE, ANSWER] * 25
    rows = "".join(json.dumps({"texts": ["", NOTES], "answer": claim}) + "\n" for claim in claims)
    words = "verify", "--column", "document=texts", "--column", "claim=answer", "--workers"
    one, two = (run(*words, count, stdin=rows) for count in "12")
    assert (
        one == two and json.loads(one.splitlines()[0])["sentences"][0]["evidence"][0]["source"] == 1
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-s notes.md", "Give sources and a claim"),
        ("rows.csv -c x", "Give sources and a claim"),
        ("-s nowhere.md -c x", "There is no file nowhere.md"),
        ("-s . -c x", "is a folder"),
        ("-s paper.pdf -c x", "Convert it"),
        ("-s notes.md empty.md -c x", "empty.md is empty"),
        ("-s latin.txt -c x", "latin.txt, line 1: not UTF-8"),
        ("-s notes.md -c x --encoding nonsense", "encoding"),
        ("-s notes.md answer.md -t answer.md", "among its own sources"),
        ("-s other.txt -c x -o other.txt", "would be lost"),
        ("-s notes.md -c x --threshold 50", "Give a probability"),
        ("-s notes.md -c x --language de", "not translated"),
        ("notes.md", "--column document=NAME"),
        ("rows.csv -o out.jsonl", "rows.csv, row 3: the claim has no words"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(tmp_path, words, message):
    (tmp_path / "empty.md").touch()
    (tmp_path / "latin.txt").write_bytes("café".encode("cp1252"))
    (tmp_path / "rows.csv").write_text("document,claim\nIt ran.,It ran.\nIt ran.,\n")
    with pytest.raises(InputError, match=message):
        run("verify", *words.split())
    assert not list(tmp_path.glob("*out*"))


def test_evaluate_and_compare_score_claims_by_group(tmp_path):
    rows = [
        ("a", TRUE, "supported", ["He was given aspirin."]),
        ("a", FALSE, "unsupported", None),
        ("b", TRUE, "unsupported", None),
        ("b", FALSE, "supported", ["An X-ray showed two broken ribs. And more."]),
        ("b", FALSE, "supported", None),
        ("c", TRUE, "supported", None),
        ("c", TRUE, None, None),
    ]
    frame = pd.DataFrame(rows, columns=["set", "claim", "label", "gold_evidence"])
    frame.assign(document=NOTES).to_json("rows.jsonl", orient="records", lines=True)
    result = json.loads(run("evaluate", "rows.jsonl", "--by", "set"))
    by_set = result["by"]["set"]
    assert [by_set[name]["roc_auc"] for name in "abc"] == [1, 0, None]
    assert (result["rows"], result["unlabelled"], result["balanced_accuracy"]) == (6, 1, 0.5)
    assert result["mean_by"]["set"]["roc_auc"] == 0.5 and result["evidence_recall"] == 1
    strict = json.loads(run("evaluate", "rows.jsonl", "--threshold", "1"))
    assert (strict["false_claims_passed"], strict["true_claims_flagged"]) == (0, 1)

    shutil.copytree(SHIPPED, tmp_path / "swapped")
    description = json.loads((SHIPPED / "model.json").read_text())
    description["labels"].reverse()
    (tmp_path / "swapped/model.json").write_text(json.dumps(description))
    compared = json.loads(
        run("compare", "rows.jsonl", "--model", "ready", "--model", "swapped", "--by", "set")
    )
    ours, swapped = compared["models"].values()
    assert ours["by"] == result["by"] and swapped["by"]["set"]["a"]["roc_auc"] == 0
    assert {row["gold_label"] for row in compared["examples"]} == {"supported", "unsupported"}

    console = Console(width=120)
    with console.capture() as capture:
        console.print(*tables.scores({"rows": result}), *tables.comparison(compared))
    assert capture.get().count("(mean)") == 3 and "Rows a second" in capture.get()


def test_predict_writes_evidence_and_compare_refuses_what_a_model_cannot_read_whole(tmp_path):
    pairs = pd.DataFrame({"premise": [f"{filler(3000)} {TRUE}", TRUE], "hypothesis": TRUE})
    pairs.to_csv("pairs.csv", index=False)
    long, short = rows_of("predict", "pairs.csv")
    assert [each["text"] for each in long["evidence"]] == [TRUE] and short["evidence"] == []
    stored = str(PROJECT / "tests/stored/3/arcs")
    with pytest.raises(InputError, match=r"row 2, which .* reads whole: the premise has 3,002"):
        run("compare", "pairs.csv", "--model", "ready", "--model", stored)


def test_a_model_that_was_trained_on_a_column_named_document_still_scores_pairs(tmp_path):
    shutil.copytree(SHIPPED, "own")
    description = json.loads((SHIPPED / "model.json").read_text())
    description["columns"] = {"premise": "document", "hypothesis": "claim"}
    (tmp_path / "own/model.json").write_text(json.dumps(description))
    (tmp_path / "rows.csv").write_text(f"document,claim,label\n{TRUE},{TRUE},entailment\n")
    assert "accuracy" in json.loads(run("evaluate", "rows.csv", "--model", "own"))
    assert "roc_auc" in json.loads(run("evaluate", "rows.csv"))


def test_verifying_imports_no_heavy_library_and_predicting_imports_no_splitter():
    program = (
        "import sys; from nli.cli.app import app\n"
        "app(['predict', '-p', 'A dog runs.', '-h', 'It runs.'], standalone_mode=False)\n"
        "assert 'nli.text.documents' not in sys.modules\n"
        "app('verify -s notes.md -t answer.md -o page.html'.split(), standalone_mode=False)\n"
        "assert not {'torch', 'spacy', 'pandas', 'scipy', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_choosing_a_sentence_in_the_report_highlights_its_evidence(tmp_path):
    (tmp_path / "<b>.md").write_text(HOSTILE)
    sources = "other.txt", "<b>.md", "notes.md"
    run("verify", "-s", *sources, "-c", f"{ANSWER}\n\n{HOSTILE}", "-o", "report.html")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        decisive = page.locator(".sources .decisive")
        expect(decisive.filter(has_text="no history")).to_be_in_viewport()
        page.locator(".sentence", has_text="admitted").press("Enter")
        expect(decisive.filter(has_text="admitted on")).to_be_in_viewport()
        expect(decisive.filter(has_text="no history")).to_have_count(0)
        page.locator(".sentence", has_text="Summary").click()
        expect(page.locator(".finding")).to_have_text("Skipped as a heading.")
        assert page.locator(".claims .text").text_content() == f"{ANSWER}\n\n{HOSTILE}"
        assert (page.locator("img").count(), len(requests), errors) == (0, 1, [])
