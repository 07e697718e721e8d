import json
import shutil

import numpy as np
import pytest
import torch
from playwright.sync_api import sync_playwright

from nli import Predictor
from nli.errors import InputError
from nli.evaluation.faithfulness import faithfulness
from nli.inference.explain.arc_layout import stack_arcs
from nli.inference.explain.explanation import Explanation, Passage, Triplet
from nli.inference.explain.terminal import draw_tree
from nli.models.rhd.refine import Round
from nli.store.network import Network
from tests.support.data import json_lines, random_heads, toy_rows
from tests.support.models import save_model

PAIR = "-p", "The dog sees a ball.", "-h", "Dogs run"
HOSTILE = '[red]x[/blue] \x1b[2J </script><img src=x onerror="document.title=1"> {{ 1 }}'


def passage(heads):
    return Passage("", [Triplet("", None if k < 0 else k, "", {}, []) for k in heads])


def test_json_holds_the_trees_both_alignments_and_the_prediction(nli, model_folder, tmp_path):
    network = Network.load(model_folder)
    torch.nn.init.zeros_(network.module.q[0].bias)  # so that the rest is the last bias alone
    network.module.q[2].bias.data = torch.tensor([0.5, 0.0, -0.5])
    network.save(tmp_path / "m")
    pair = *PAIR, "--model", tmp_path / "m"
    [found] = json.loads(nli("explain", *pair, "--format", "json"))
    assert list(found["rest"].values()) == pytest.approx([0.5, 0, -0.5], abs=1e-4)
    premise, hypothesis = (found[side]["triplets"] for side in ("premise", "hypothesis"))
    assert [(x["relation"], x["head"], x["dependent"]) for x in premise[:3]] == [
        ("det", 1, "The"),
        ("nsubj", 2, "dog"),
        ("root", None, "sees"),
    ]
    for own, other in (premise, hypothesis), (hypothesis, premise):
        weights = np.array([x["alignment"] for x in own])
        assert weights.shape == (len(own), len(other))
        assert weights.sum(1) == pytest.approx(1)
    predicted = json.loads(nli("predict", *pair))["probabilities"]
    scores = [sum(x["push"][k] for x in premise + hypothesis) + found["rest"][k] for k in predicted]
    assert np.exp(scores) / np.exp(scores).sum() == pytest.approx([*predicted.values()], abs=1e-5)


def test_the_alignment_shown_is_one_that_a_layer_used(loaded_parser, spacy_model, tmp_path):
    model = Predictor.load(save_model(tmp_path / "m", spacy_model, {"rounds": 2, "members": 2}))
    used = []
    for layer in model.runner.model.network.module.modules():
        if isinstance(layer, Round):
            layer.register_forward_hook(lambda _, __, output: used.append(output[1].premise))
    [found] = model.explain([PAIR[1::2]])
    assert [w for x in found.premise.triplets for w in x.alignment] == used[0].tolist()
    assert found.alignment_of == "round 1 of 2 in member 1 of 2" and len(used) == 4


def test_a_labelled_file_gives_its_most_confident_errors(nli):
    text = json_lines(toy_rows("dog cat man"))
    rows = [json.loads(line) for line in nli("predict", stdin=text).splitlines()]
    errors = [k for k, row in enumerate(rows) if row["label"] != row["gold_label"]]
    errors.sort(key=lambda k: -max(rows[k]["probabilities"].values()))
    found = json.loads(nli("explain", "--top", 3, "--format", "json", stdin=text))
    assert [(x["row"], x["gold_label"]) for x in found] == [
        (k + 1, rows[k]["gold_label"]) for k in errors[:3]
    ]
    assert f"{len(errors)} of 9 labelled pairs are errors" in nli("explain", stdin=text)


def test_the_terminal_shows_markup_and_escapes_as_text(nli):
    text = nli("explain", "-p", HOSTILE, "-h", "b")
    assert r"[red]x[/blue] \x1b[2J" in text and "\x1b" not in text


def test_arcs_in_the_terminal():
    assert draw_tree(passage([1, 2, -1, 4, 2, 2])) == [" ┌▸", "┌┴▸", "├─●", "│┌▸", "├┴▸", "└─▸"]


def test_arcs_that_share_a_stretch_never_share_a_level():
    rng = np.random.default_rng(0)
    for _ in range(30):
        arcs = stack_arcs(passage(random_heads(rng, 12)))
        taken = [(x.level, gap) for x in arcs for gap in range(*sorted((x.head, x.dependent)))]
        assert taken and len(taken) == len(set(taken))


def test_a_model_without_triplets_is_refused(nli, spacy_model, tmp_path):
    with pytest.raises(InputError, match="compares no triplets"):
        nli("explain", *PAIR, "--model", save_model(tmp_path / "m", spacy_model, {"name": "esim"}))


def test_python_explains_a_model_with_an_encoder(loaded_parser, spacy_model, tmp_path):
    model = Predictor.load(save_model(tmp_path / "m", spacy_model, {"encoder": "tiny"}))
    pairs = [("A dog doesn't run.", "It sleeps.")]
    [found] = model.explain(pairs)
    assert found.probabilities == pytest.approx(model.predict(pairs)[0].probabilities, abs=1e-5)
    assert found.hypothesis.name(found.hypothesis.triplets[0]) == "nsubj(sleeps, It)"


def test_faithfulness_deletes_words_from_the_text_and_compares_with_people():
    def words(text, pushes):
        pairs = zip(text.replace(".", " .").split(), pushes, strict=True)
        return Passage(text, [Triplet("", None, word, {"no": push}, []) for word, push in pairs])

    premise, hypothesis = words("A dog never runs.", [0, 0, 2, 1, 9]), words("A dog", [0, 0])
    explanation, asked = Explanation("no", {"no": 0.9}, premise, hypothesis, {}, {}, ""), []

    def predict(pairs):
        asked.extend(pairs)
        return [{"no": 0.9 if "never" in premise else 0.1} for premise, _ in pairs]

    marks = [["never", 6], ["runs.", 12]]
    people = [{"sentence1": x, "sentence2": []} for x in (marks, marks[:1], [["dog", 2]])]
    found = faithfulness([explanation] * 50, [people] * 50, predict, 0)
    assert asked[0] == ["A dog  runs.", "A dog"]
    assert found["fall"]["explanation"] == pytest.approx(0.8) and found["fall"]["most_overlap"] == 0
    assert 0 < found["fall"]["random"] < found["fall"]["least_overlap"] < 0.8
    agreement = found["people"]["agreement"]
    assert (agreement["explanation"], agreement["most_overlap"]) == (1, 0)


def test_the_command_measures_a_sample_by_predicting_again(nli):
    found = json.loads(nli("faithfulness", "--pairs", 12, stdin=json_lines(toy_rows("a b c d e"))))
    assert found["pairs"] == 12 and len(set(found["fall"].values())) == 4


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_stands_alone_lights_up_partners_and_keeps_text_as_text(nli, tmp_path):
    text, file = json_lines([(PAIR[1], PAIR[3], "-"), (HOSTILE, "b", "-")]), tmp_path / "a.html"
    nli("explain", "-o", file, stdin=text)
    expected = json.loads(nli("explain", "--format", "json", stdin=text))[0]
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        first, second = page.locator("section").all()
        assert first.locator(".arc").count() == first.locator(".word").count() == 8
        for side, other, k in ("premise", "h", 1), ("hypothesis", "p", 0):
            first.locator(f".word[data-triplet={side[0]}{k}]").hover()
            lit = page.locator(".partner").evaluate_all(
                "all => all.map(x => [x.dataset.triplet, +x.style.getPropertyValue('--lit')])"
            )
            weights = expected[side]["triplets"][k]["alignment"]
            shares = {f"{other}{j}": w / max(weights) for j, w in enumerate(weights) if w >= 0.02}
            assert dict(lit) == pytest.approx(shares, abs=0.01)
        assert first.locator(".status").inner_text().startswith("nsubj(run, Dogs) aligns with")
        page.mouse.move(0, 0)
        assert page.locator(".partner, .on").count() == 0
        assert second.locator("dd").first.text_content() == HOSTILE
        assert (page.locator("img").count(), page.title()) == (0, "Explanation")
        assert (requests, errors) == ([file.as_uri()], [])
