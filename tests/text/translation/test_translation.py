"""Splitting sentences, translating them, the translation memory, and XNLI in English."""

import sqlite3
from contextlib import closing

import pytest

from nli.core.download import DownloadSettings
from nli.core.files import fingerprint
from nli.corpus.settings import XnliSettings
from nli.corpus.xnli import xnli_files
from nli.errors import InputError
from nli.text.translation import memory
from nli.text.translation.sentences import split_sentences
from nli.text.translation.translator import LANGUAGES, Translation, Translator
from nli.text.translation.xnli import quality, translate_xnli
from tests.support.multilingual import DOG, tiny_translator, xnli_file


@pytest.fixture(scope="module")
def m2m100(tmp_path_factory):
    return Translator(tiny_translator(tmp_path_factory.mktemp("m2m100") / "model"))


@pytest.fixture(scope="module")
def nllb(tmp_path_factory):
    codes = [code for language, (_, code) in LANGUAGES.items() if language != "ur"]
    return Translator(tiny_translator(tmp_path_factory.mktemp("nllb") / "model", codes))


@pytest.fixture(scope="module")
def t5():
    """The real one, downloaded once into the user's cache."""
    return Translator("google/flan-t5-small")


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rains.", "Mr. Li and Mrs. Bo left the U.S. Army.", '"Why?"', "Nobody knows... yet."],
        ["Am 3. Mai kam z. B. Post.", "Gut!"],
        ["Sie ist da.", "Die Tür ist zu.", "Er trinkt Tee.", "Er ist 30.", "Dr. Bo auch."],
        ["Il est là.", "Ça va.", "Il y en a.", "M. Roy part."],
        ["er ist da.", "sie nicht."],
        *([DOG[language]] * 2 for language in DOG if language != "th"),
        ["สุนัขวิ่ง สุนัขวิ่ง"],
    ],
)
def test_a_passage_splits_at_its_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_splits_with_no_space():
    assert split_sentences(DOG["zh"] * 2) == [DOG["zh"]] * 2


@pytest.mark.parametrize(
    ("kind", "source", "english"),
    [("m2m100", "__zh__", "__en__"), ("nllb", "zho_Hans", "eng_Latn")],
)
def test_the_model_is_told_both_languages(kind, source, english, request):
    translator, seen = request.getfixturevalue(kind), []
    for part in translator.model.model.encoder, translator.model.model.decoder:
        part.register_forward_pre_hook(
            lambda _, __, options: seen.append(options["input_ids"][0, 0].item()), with_kwargs=True
        )
    [found] = translator.translate([DOG["zh"]], "zh")
    assert seen[0:3:2] == translator.tokenizer.convert_tokens_to_ids([source, english])
    assert found.cut_off == (len(seen) == 1 + 20) and not found.text.startswith(english)


def test_a_prompted_model_really_translates(t5):
    short, long = t5.translate(
        ["Er ist im Haus.", "Die Stadt ist sehr alt, und es gibt Wasser."], "de"
    )
    assert "house" in short.text and "water" in long.text and not short.cut_off


@pytest.mark.parametrize(
    ("kind", "language", "text"),
    [
        ("t5", "sw", DOG["sw"]),
        ("t5", "zh", DOG["zh"]),
        ("nllb", "ur", DOG["ur"]),
        ("m2m100", "zh", "猫"),
    ],
)
def test_a_language_that_cannot_be_read_is_refused(kind, language, text, request):
    translator = request.getfixturevalue(kind)
    translator.check("es", [DOG["es"]])
    with pytest.raises(InputError, match=f"cannot read {LANGUAGES[language][0]}"):
        translator.check(language, [text])


def test_an_overlong_sentence_and_a_missing_model_are_refused(m2m100, tmp_path):
    with pytest.raises(InputError, match="a translator takes 512"):
        m2m100.check("de", ["Hund " * 200])
    with pytest.raises(InputError, match="cannot be loaded"):
        Translator(str(tmp_path))


def test_each_sentence_is_translated_once_even_across_an_interruption(
    m2m100, tmp_path, monkeypatch
):
    batches, translate = [], m2m100.translate

    def interrupted(batch, language):
        batches.append(batch)
        if len(batches) == 3:
            raise KeyboardInterrupt
        return translate(batch, language)

    monkeypatch.setattr(memory, "SENTENCES_PER_BATCH", 2)
    monkeypatch.setattr(m2m100, "translate", interrupted)
    texts = [f"{10**k} Hund rennt. Der Hund." for k in range(6)] + ["Der Hund."]
    with pytest.raises(KeyboardInterrupt):
        memory.translate_texts(texts, "de", m2m100, tmp_path)
    found = memory.translate_texts(texts * 2, "de", m2m100, tmp_path)
    done = [sentence for batch in batches[:2] + batches[3:] for sentence in batch]
    assert (
        done == sorted(memory.distinct_sentences(texts), key=len, reverse=True) and len(done) == 7
    )
    assert all(found[text].text.endswith(found["Der Hund."].text) for text in texts)


def test_a_memory_that_release_0_3_0_wrote_is_reused(m2m100, tmp_path):
    version = "c734681ee17a72b206ab0941f7efda88a48b7de81b221e07e283db7f5fca45fd"
    path = tmp_path / f"{fingerprint(m2m100.identity, m2m100.beams, version)}-de.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE done (source PRIMARY KEY, english, cut_off)")
        connection.execute("INSERT INTO done VALUES ('Der Hund.', 'The stored dog.', 0)")
        connection.commit()
    translated = memory.translate_texts(["Der Hund.", "Hund rennt."], "de", m2m100, tmp_path)
    assert translated["Der Hund."].text == "The stored dog."
    assert list(tmp_path.iterdir()) == [path]


def test_quality_counts_each_distinct_text_once():
    found = [Translation(*x) for x in [("", False), ("A", False), ("A dog", True), ("A dog", True)]]
    counts = quality("abcc", found, ["A dog"] * 4)
    assert [counts[key] for key in ("texts", "empty", "short", "cut_off")] == [3, 1, 1, 1]
    assert 0 < counts["chrf"] < quality("c", found[2:3], ["A dog"])["chrf"] == 100


def translated(folder, **settings):
    settings = XnliSettings(folder=str(folder), **settings)
    return translate_xnli(settings, xnli_files(settings, DownloadSettings()), 0, folder / "work")


@pytest.fixture
def folder(tmp_path):
    for part in ("dev", "test"):
        (tmp_path / f"{part}.jsonl").write_text(xnli_file(part))
        shuffled = xnli_file(part, official=True).splitlines()[::-1]
        (tmp_path / f"xnli.{part}.en.jsonl").write_text("\n".join(shuffled))
    return tmp_path


def test_a_limit_takes_the_same_pairs_in_every_language(folder):
    splits, metrics = translated(folder, languages=["en", "zh"], translator="official", limit=4)
    columns = ["pair_id", "premise", "hypothesis", "label"]
    assert splits["xnli_test_zh"].select(columns) == splits["xnli_test_en"].select(columns)
    assert (metrics["xnli_test_zh"]["pairs"], metrics["xnli_test_zh"]["chrf"]) == (4, 100)


def test_english_loads_no_translator(folder):
    splits, _ = translated(folder, languages=["en"], translator=str(folder / "nowhere"))
    assert list(splits) == ["xnli_dev_en", "xnli_test_en"]


def test_one_unreadable_language_stops_all_translation(folder, t5):
    with pytest.raises(InputError, match="cannot read Thai"):
        translated(folder, languages=["de", "th"], translator=t5.name)
    assert not (folder / "work").exists()


def test_a_language_that_lacks_a_pair_is_refused(folder):
    (folder / "test.jsonl").write_text("\n".join(xnli_file("test").splitlines()[:-1]))
    with pytest.raises(InputError, match=r"\(test, ur\) lacks 1 of the English pairs"):
        translated(folder, languages=["ur"], translator="official")
