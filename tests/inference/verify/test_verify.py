"""`Predictor.verify`, with the shipped model and with other kinds."""

import random
from dataclasses import asdict

import pytest

from nli import Predictor
from nli.corpus.limits import MAX_CLAIM_WORDS, MAX_SOURCE_WORDS
from nli.errors import InputError
from nli.inference import evidence
from nli.text.documents.evidence import SourceIndex
from nli.text.syntax.builtin_parser import BuiltinParser
from tests.support.documents import ANSWER, NOTES, filler
from tests.support.models import save_model
from tests.support.tiny_architectures import tiny_architecture


@pytest.fixture(scope="module")
def ready():
    return Predictor.load("ready")


def check_offsets(result, sources, claim):
    for sentence in result.sentences:
        assert claim[sentence.start : sentence.end] == sentence.text
        assert "".join(piece for piece, _ in sentence.pieces()) == sentence.text
        for each in sentence.evidence:
            assert sources[each.source][each.start : each.end] == each.text
        for word in sentence.doubted:
            assert sentence.start <= word.start < word.end <= sentence.end
            assert claim[word.start : word.end] == word.text
    assert "".join(claim.split()) == "".join("".join(s.text.split()) for s in result.sentences)


def test_each_sentence_gets_its_verdict_evidence_and_doubted_word(ready):
    sources = {"other": filler(300), "notes": NOTES}
    result = ready.verify(sources, ANSWER)
    check_offsets(result, sources, ANSWER)
    verdicts = [sentence.verdict for sentence in result.sentences]
    assert verdicts == ["skipped", "supported", "contradicted", "not_found", "skipped"]
    _, true, false, invented, courtesy = result.sentences
    assert "admitted on" in max((each.text for each in true.evidence if each.decisive), key=len)
    assert any("no history" in each.text and each.source == "notes" for each in false.evidence)
    assert true.doubted == [] and invented.doubted
    assert (courtesy.reason, courtesy.support, courtesy.evidence) == ("courtesy", None, [])
    assert (result.label, result.support) == ("unsupported", min(false.support, invented.support))


def test_the_doubted_word_is_found_through_markup_and_accents(ready):
    claim = "- The cafe\u0301\u200b [1] was **painted\n  <b>blue</b>** [2] by the owner."
    [sentence] = ready.verify("The café was painted red by the owner.", claim).sentences
    assert sentence.doubted[0].text == "blue" and sentence.doubted[0].start == claim.index("blue")


def test_a_changed_number_is_flagged_and_pointed_at(ready):
    source = "The tunnel, which opened in 1931, is 4,210 metres long."
    assert ready.verify(source, "The tunnel opened in 1931.").label == "supported"
    result = ready.verify(source, "The tunnel, which opened in 1931, is 4,270 metres long.")
    assert (result.label, result.sentences[0].doubted[0].text) == ("unsupported", "4,270")


def test_what_is_said_of_one_subject_does_not_support_another(ready):
    source = "Employees receive 25 days of paid leave. Contractors are not eligible for paid leave."
    assert ready.verify(source, "Employees receive paid leave.").label == "supported"
    [sentence] = ready.verify(source, "Contractors are eligible for paid leave.").sentences
    assert sentence.verdict == "contradicted"


def test_offsets_hold_for_messy_text(ready):
    marks = [
        "\r\n",
        " \u200b",
        " [3]",
        "\xa0",
        " 😀 ",
        " &amp; ",
        "\n\n- ",
        " | ",
        "\n|-|-|\n",
        "’s ",
    ]
    for seed in range(30):
        rng = random.Random(seed)
        source, claim = (
            "".join(word + rng.choice([*marks, *" " * 25]) for word in text.split())
            for text in (NOTES, ANSWER.upper() if seed % 3 else ANSWER)
        )
        check_offsets(ready.verify([source], claim), [source], claim)


def test_the_threshold_moves_the_verdict_and_not_the_support(ready):
    claim = "The patient was admitted."
    lax, strict = (ready.verify(NOTES, claim, threshold=value) for value in (0.01, 1))
    assert (lax.label, strict.label, lax.support) == ("supported", "unsupported", strict.support)


def test_a_text_that_claims_nothing_is_not_supported(ready):
    result = ready.verify(NOTES, "# Summary\n\nThanks for asking!")
    assert (result.label, result.support, len(result.sentences)) == ("unsupported", 0, 2)


def test_a_large_source_is_indexed_once_and_only_evidence_is_parsed(ready, monkeypatch):
    built, parsed = [], []
    build, trees = SourceIndex.__init__, BuiltinParser.trees
    monkeypatch.setattr(SourceIndex, "__init__", lambda *a: (built.append(1), build(*a))[1])
    monkeypatch.setattr(BuiltinParser, "trees", lambda *a: (parsed.extend(a[1]), trees(*a))[1])
    source = f"{filler(20_000)}\n\n{NOTES}\n\n{filler(20_000, seed=1)}"
    for document in source, "Another source.", source:
        result = ready.verify(document, "Mr. Ruiz was admitted with chest pain.")
    assert result.label == "supported" and len(built) == 2
    assert 0 < len(" ".join(parsed).split()) < 1000


def test_old_indexes_are_dropped_when_memory_is_short(monkeypatch):
    indexes = evidence.Indexes()
    first = indexes.of(["One cat."])
    monkeypatch.setattr(evidence, "INDEX_BYTES", first.size)
    second = indexes.of(["Two dogs."])
    assert indexes.of(["Two dogs."]) is second and indexes.of(["One cat."]) is not first


@pytest.mark.parametrize(
    ("document", "claim", "message"),
    [
        ("", "It ran.", "the document has no words"),
        ([], "It ran.", "the document has no words"),
        ("[1]", "It ran.", "markup but no words"),
        ("It ran.", " \n", "the claim has no words"),
        ([b"It ran."], "It ran.", "Write it as plain text"),
        ("It ran.", "\ud800", "Write it as plain text"),
        (["a " * MAX_SOURCE_WORDS, "b"], "It ran.", "1,000,001 words, and the limit"),
        ("It ran.", "a" * (10 * MAX_CLAIM_WORDS + 1), "characters, and the limit"),
        ("Der Hund läuft schnell durch den Garten.", "Ein Tier läuft sehr schnell.", "translate"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused(ready, document, claim, message):
    with pytest.raises(InputError, match=message):
        ready.verify(document, claim)


def test_a_classifier_gets_the_same_evidence_and_doubts_no_word(ready, tmp_path):
    classifier = Predictor.load(tiny_architecture(tmp_path, "bert"))
    source, claim = "a dog runs in the park. it is outside. a b c.", "a dog runs."
    theirs, ours = (model.verify(source, claim, threshold=1) for model in (classifier, ready))
    spans = [[(e.start, e.end) for e in each.sentences[0].evidence] for each in (theirs, ours)]
    assert spans[0] == spans[1] and asdict(theirs)["sentences"][0]["doubted"] == []


def test_a_model_with_labels_of_its_own_needs_one_that_means_entailment(ready, tmp_path):
    folder = save_model(tmp_path / "model", ready.runner.model._parser_model, labels=["yes", "no"])
    with pytest.raises(InputError, match="--label-map yes=entailment"):
        Predictor.load(folder).verify(NOTES, ANSWER)
    result = Predictor.load(folder, label_map={"yes": "entailment"}).verify(
        NOTES, ANSWER, threshold=1
    )
    assert {sentence.verdict for sentence in result.sentences} == {"skipped", "not_found"}
    check_offsets(result, [NOTES], ANSWER)
