"""Label words, evidence and row numbers as users' own files have them."""

import json

import pytest

from nli.corpus.settings import DataSettings
from nli.corpus.user_corpus import read_folder
from nli.errors import InputError
from nli.predictor import Predictor
from tests.support.data import json_objects
from tests.support.models import save_model
from tests.support.tiny_encoder import tiny_classifier


def labelled(*labels):
    return [
        {"premise": f"{k} dogs bark.", "hypothesis": "Dogs bark.", "label": label}
        for k, label in enumerate(labels, 2)
    ]


def gold_counts(result):
    return {gold: sum(row.values()) for gold, row in result["confusion"].items()}


def test_verdicts_and_lists_of_evidence_are_read(nli):
    rows = [
        {"evidence": ["The inn closed.", "It is a school."], "claim": "It closed.", "label": label}
        for label in ("supported", "not_supported", "Partially supported")
    ]
    result = json.loads(nli("evaluate", stdin=json_objects(rows)))
    assert gold_counts(result) == {"entailment": 1, "non-entailment": 2}
    listed = json.loads(nli("predict", stdin=json_objects(rows[:1])))
    joined = json.loads(nli("predict", "-p", "The inn closed. It is a school.", "-h", "It closed."))
    assert listed["evidence"] == rows[0]["evidence"]
    assert listed["probabilities"] == joined["probabilities"]


def test_a_label_map_names_a_files_words(nli, model_folder):
    rows = labelled("Backed up", "NOT BACKED UP", "not backed up", "Off topic")
    with pytest.raises(InputError, match="--label-map 'Backed up=entailment'"):
        nli("evaluate", stdin=json_objects(rows))
    label_map = {"backed up": "entailment", "Not backed up": "non-entailment", "Off topic": "-"}
    options = [x for entry in label_map.items() for x in ("--label-map", "=".join(entry))]
    result = json.loads(nli("evaluate", *options, stdin=json_objects(rows)))
    assert gold_counts(result) == {"entailment": 1, "non-entailment": 2}
    assert result["unlabelled"] == 1
    assert Predictor.load(model_folder).evaluate(rows, label_map=label_map) == result
    with pytest.raises(InputError, match="Write THEIRS=OURS"):
        nli("evaluate", "--label-map", "entailment", stdin=json_objects(rows))


def test_a_label_map_leaves_a_model_with_nlis_labels_alone(model_folder, loaded_parser):
    model = Predictor.load(model_folder, label_map={"neutral": "non-entailment", 1: "entailment"})
    assert model.labels == ["entailment", "neutral", "contradiction"]
    result = model.evaluate(labelled("neutral", 1, 1.0))
    assert gold_counts(result) == {"entailment": 2, "non-entailment": 1}


def test_a_label_map_lets_models_with_other_words_be_compared(nli, spacy_model, tmp_path):
    own = save_model(tmp_path / "own", spacy_model, labels=["Follows", "Open", "Conflicts"])
    classifier = tiny_classifier(tmp_path / "bert", ["LABEL_0", "LABEL_1", "LABEL_2"])
    rows = json_objects(labelled("entailment", "Open", "contradiction"))
    with pytest.raises(InputError, match="--label-map"):
        nli("compare", "--model", own, stdin=rows)
    options = [
        *("--label-map", "Follows=entailment,Open=neutral,Conflicts=contradiction"),
        *("--label-map", "LABEL_0=contradiction,LABEL_1=entailment,LABEL_2=neutral"),
    ]
    result = json.loads(nli("compare", "--model", own, "--model", classifier, *options, stdin=rows))
    first, same_weights, _ = result["models"].values()
    assert first["accuracy"] == same_weights["accuracy"] and same_weights["difference"] == 0
    with pytest.raises(InputError, match="the same meaning"):
        Predictor.load(own, label_map={"Open": "Conflicts"})


def test_training_keeps_the_users_spelling_and_remembers_its_label_map(
    spacy_model, loaded_parser, tmp_path
):
    rows = labelled("Follows", "Follows", "follows", "CONFLICTS")
    (tmp_path / "train.jsonl").write_text(json_objects(rows))
    splits, _ = read_folder(DataSettings(folder=str(tmp_path)))
    assert splits["train"].pairs["label"].to_pylist() == ["Follows"] * 3 + ["CONFLICTS"]

    label_map = {"Follows": "entailment", "Conflicts": "contradiction"}
    splits, layout = read_folder(DataSettings(folder=str(tmp_path), label_map=label_map))
    assert splits["train"].pairs["label"].to_pylist() == ["entailment"] * 3 + ["contradiction"]
    model = Predictor.load(save_model(tmp_path / "model", spacy_model, **layout))
    assert gold_counts(model.evaluate(rows))["entailment"] == 3


def test_a_row_is_named_as_a_spreadsheet_shows_it_and_by_its_id(nli, tmp_path):
    file = tmp_path / "pairs.csv"
    text = (
        '"A title\non two lines"\nid,premise,hypothesis\nk1,"It rains.\nIt pours.",It is wet.\n\n'
    )
    file.write_text(text + "k2,It snows.,It is cold.\n")
    explained = json.loads(nli("explain", file, "--format", "json"))
    assert [(x["row"], x["pair_id"]) for x in explained] == [(3, "k1"), (5, "k2")]
    assert "Row 5 (id k2)" in nli("explain", file)
    assert "row 5 (id k2)" in nli("explain", file, "--format", "html")
    file.write_text(text + "k2,It snows.,\0\n")
    with pytest.raises(InputError, match=r"row 5 \(id 'k2'\): the hypothesis is empty"):
        nli("predict", file)


def test_the_advice_for_scoring_predictions_works(nli, tmp_path):
    file = tmp_path / "out.csv"
    nli("predict", "-p", "It rains.", "-h", "It is wet.", "-o", file)
    with pytest.raises(InputError, match="right labels to gold_label") as refusal:
        nli("evaluate", file, "--column", "label=label")
    assert "--column" not in str(refusal.value)
    file.write_text(file.read_text().replace('"label"', '"gold_label"'))
    assert json.loads(nli("evaluate", file))["accuracy"] == 1
