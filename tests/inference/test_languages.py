import json
from collections import defaultdict

import pytest
from fastapi.testclient import TestClient

from nli.corpus.labels import LABELS
from nli.corpus.language import is_foreign
from nli.corpus.records import read_records
from nli.corpus.settings import DataSettings
from nli.corpus.user_corpus import read_folder
from nli.errors import InputError
from nli.predictor import Predictor
from nli.serve.app import create_app
from tests.support.data import json_objects
from tests.support.tiny_encoder import tiny_classifier
from tests.support.workspace import SHARED

ENGLISH = "A girl reads a book.", "A child reads."
GERMAN = "Das Kind spielt im Garten.", "Das Kind spielt nicht."
needs_corpora = pytest.mark.skipif(
    not SHARED.is_dir(), reason="The corpora are not on this machine"
)


def rows(*pairs, **more):
    return [{"premise": p, "hypothesis": h, "label": "neutral", **more} for p, h in pairs]


@pytest.mark.parametrize(
    ("premise", "hypothesis", "foreign"),
    [
        (*GERMAN, True),
        (*map(str.upper, GERMAN), True),
        (GERMAN[0], GERMAN[1] + "\0\ufffe", True),
        ("她在看书。", "她没有看书。", True),
        ("Она читает.", "Она спит.", True),
        ("Una mujer duerme.", "La mujer no está durmiendo.", True),
        ("A girl reads.", "La fille ne lit pas son livre.", True),
        ("Ann met Bob.", "Bob met Ann.", False),
        ("Jiří Novák beat Zoë Müller 6-4.", "Zoë Müller lost.", False),
        ("The sign says 出口.", "It is an exit.", False),
        ("α = 5", "β = 6", False),
    ],
)
def test_only_evidently_foreign_pairs_are_told_as_such(premise, hypothesis, foreign):
    assert is_foreign(premise, hypothesis) == foreign


def test_foreign_pairs_are_refused_unless_they_are_named_as_english(nli, model_folder):
    with pytest.raises(InputError, match=r"The pair does not look like English.*--language de"):
        nli("predict", "-p", GERMAN[0], "-h", GERMAN[1])
    with pytest.raises(InputError, match=r"row 2 does not .* nor do 1 more of the 3 pairs"):
        Predictor.load(model_folder).predict([ENGLISH, GERMAN, GERMAN])
    answer = nli("predict", "-p", GERMAN[0], "-h", GERMAN[1], "--language", "en")
    assert json.loads(answer)["not_english"] is True


def test_a_stray_row_is_flagged_and_counted(nli, model_folder, capsys):
    mixed = rows(ENGLISH, GERMAN, ENGLISH)
    answers = map(json.loads, nli("predict", stdin=json_objects(mixed)).splitlines())
    assert [row["not_english"] for row in answers] == [False, True, False]
    assert "not_english" not in nli("predict", stdin=json_objects(rows(ENGLISH)))
    assert json.loads(nli("evaluate", stdin=json_objects(mixed)))["not_english"] == 1

    model = Predictor.load(model_folder)
    assert model.predict_frame(mixed)["not_english"].tolist() == [False, True, False]
    assert "row 2 does not look like English" in capsys.readouterr().err
    assert [x.not_english for x in model.explain(mixed)] == [False, True, False]


def test_the_server_heeds_the_text_and_the_language_that_a_pair_names(model_folder, loaded_parser):
    client = TestClient(create_app(Predictor.load(model_folder).runner, local=False))
    for pairs in rows(GERMAN), rows(ENGLISH, language="de"):
        refusal = client.post("/predict", json=pairs)
        assert refusal.status_code == 422 and "--language" in refusal.json()["detail"]
    answers = client.post("/predict", json=rows(ENGLISH, GERMAN, language="en")).json()
    assert [x["not_english"] for x in answers] == [False, True]


def test_a_hub_classifier_reads_another_language_as_it_is(nli, tmp_path, capsys):
    classifier, german = tiny_classifier(tmp_path / "bert", LABELS), rows(GERMAN, language="de")
    [answer] = Predictor.load(classifier).predict(german)
    assert not answer.translation and not answer.not_english
    assert "reads only English, give the language with --language" in capsys.readouterr().err
    with pytest.raises(InputError, match="the language is 'de'"):
        nli("compare", "--model", classifier, stdin=json_objects(german))


def test_a_foreign_corpus_is_not_trained_on(tmp_path):
    (tmp_path / "train.jsonl").write_text(json_objects(rows(GERMAN, GERMAN, ENGLISH)))
    with pytest.raises(InputError, match="2 of 3 pairs do not look like English, such as row 1"):
        read_folder(DataSettings(folder=str(tmp_path)))


def foreign_shares(name):
    found = defaultdict(list)
    for _, _, fields in read_records(SHARED / f"corpora/{name}.jsonl.gz"):
        found[fields.get("language")].append(is_foreign(fields["premise"], fields["hypothesis"]))
    return {language: sum(each) / len(each) for language, each in found.items()}


@needs_corpora
@pytest.mark.parametrize("name", ["snli/dev", "multinli/dev_matched", "multinli/dev_mismatched"])
def test_hardly_any_pair_of_an_english_corpus_is_flagged(name):
    assert max(foreign_shares(name).values()) < 0.002


@needs_corpora
def test_nearly_every_pair_in_xnlis_other_languages_is():
    shares = foreign_shares("xnli/dev")
    assert shares.pop("en") < 0.002 and len(shares) == 14 and min(shares.values()) > 0.95
