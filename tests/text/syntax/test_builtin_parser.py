"""The parser that ships in the package."""

import multiprocessing
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from nli.core.download import DownloadSettings
from nli.core.files import read_json
from nli.errors import InputError
from nli.evaluation.behaviour import BUILT_IN
from nli.text.syntax.builtin_parser import BUILTIN_PARSER, RECORD, BuiltinParser, files_checksum
from nli.text.syntax.decoding import decode_trees
from nli.text.syntax.parsers import fetch_parser
from nli.text.syntax.tree import ROOT, flatten_parses
from nli.text.vectors.compressed import builtin_checksum, builtin_vectors
from tests.support.workspace import PROJECT

SENTENCES = BUILT_IN.read_text().splitlines()
ODD_TEXTS = [
    "",
    " ",
    ".",
    "x",
    "!!! ???",
    "日本語 😀",
    "a" * 5000,
    "of " * 700,
    ". " * 300,
    "\0 \ud800",
]


@pytest.fixture(scope="module")
def parser():
    return BuiltinParser()


@pytest.fixture(scope="module")
def texts():
    """Real sentences, passages of them, jumbles of their words, and odd texts."""
    generator = random.Random(0)
    words = [*" ".join(SENTENCES).split(), *'.,?!"()-']
    passages = [" ".join(generator.choices(SENTENCES, k=count)) for count in (2, 3, 9, 120)]
    jumbles = [" ".join(generator.choices(words, k=generator.randint(1, 90))) for _ in range(150)]
    return [*SENTENCES, *ODD_TEXTS, *passages, *jumbles]


def root_above(heads, word):
    """Follow the heads from `word` to a root. It fails on a cycle."""
    for _ in heads:
        if heads[word] == ROOT:
            return word
        word = heads[word]
    pytest.fail(f"{heads} has a cycle.")


def assert_one_tree_for_each_sentence(heads, sentences):
    roots = [word for word, head in enumerate(heads) if head == ROOT]
    assert sentences == sorted(sentences)
    assert [root_above(heads, word) for word in range(len(heads))] == [roots[k] for k in sentences]


def arcs(parse):
    heads = ["ROOT" if head == ROOT else parse.word[head] for head in parse.head]
    return {
        f"{r}({h},{w})".lower() for r, h, w in zip(parse.relation, heads, parse.word, strict=True)
    }


def test_any_text_gets_one_tree_for_each_sentence(parser, texts):
    for text, parse in zip(texts, parser.parse(texts), strict=True):
        assert "".join(parse.word) == "".join(text.split())
        assert {len(column) for column in parse} == {len(parse.word)}
        assert [name == "root" for name in parse.relation] == [h == ROOT for h in parse.head]
        assert_one_tree_for_each_sentence(parse.head, parse.sentence)
    assert parser.parse([]) == []


def test_any_scores_are_decoded_to_trees():
    generator = np.random.default_rng(0)
    lengths = generator.integers(1, 17, 400)
    present = np.arange(16) < lengths[:, None]
    starts = (generator.random(present.shape) < 0.1) & present
    starts[:, 0] = True
    # The scores are whole numbers, so that many are tied.
    scores = np.where(present[:, None], generator.integers(0, 4, (400, 16, 16)), -1e4)
    for row, heads in enumerate(decode_trees(scores, starts, present).tolist()):
        heads = [ROOT if head == word else head for word, head in enumerate(heads[: lengths[row]])]
        sentences = starts[row, : lengths[row]].cumsum() - 1
        assert_one_tree_for_each_sentence(heads, sentences.tolist())


def test_a_cycle_is_broken_where_that_loses_least():
    scores = np.array([[[9.0, 0, 0], [1, 0, 5], [4, 5, 0]]])
    heads = decode_trees(scores, np.array([[True, False, False]]), np.ones((1, 3), bool))
    assert heads.tolist() == [[0, 2, 0]]


def test_a_parse_does_not_depend_on_its_batch(parser, texts):
    alone = [parser.parse([text])[0] for text in texts]
    assert parser.parse(texts) == alone
    assert parser.parse(texts[::-3]) == alone[::-3]


def test_flat_trees_agree_with_parses(parser, texts):
    trees, expected = parser.trees(texts), flatten_parses(parser.parse(texts))
    assert trees.vocabulary == expected.vocabulary
    for field in "length", "word", "head":
        assert np.array_equal(getattr(trees, field), getattr(expected, field))
    assert np.array_equal(
        np.take(trees.relations, trees.relation), np.take(expected.relations, expected.relation)
    )
    assert np.array_equal(trees.vectors, builtin_vectors().look_up(trees.vocabulary)[0])


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mary doesn't like the red house.", "nsubj(like,mary) advmod(like,n't) obj(like,house)"),
        ("The dog is happy.", "root(root,happy) cop(happy,is) nsubj(happy,dog)"),
        ("The thief was seen by Bob.", "nsubj:pass(seen,thief) obl:agent(seen,bob) case(bob,by)"),
    ],
)
def test_trees_are_right_with_or_without_capitals_and_full_stops(parser, text, expected, typed):
    [parse] = parser.parse([text.lower().removesuffix(".") if typed else text])
    assert arcs(parse) >= set(expected.split())


def test_words_have_parts_of_speech_and_features(parser):
    [parse] = parser.parse(["The tallest women laughed."])
    assert parse.pos == ["DET", "ADJ", "NOUN", "VERB", "PUNCT"]
    assert parse.features[1:4] == ["Degree=Sup", "Number=Plur", "Tense=Past|VerbForm=Fin"]


def test_a_long_passage_is_split_into_its_sentences(parser):
    [parse] = parser.parse([" ".join(SENTENCES * 3)])
    assert len(parse.word) > 1000
    assert parse.head.count(ROOT) == 3 * len(SENTENCES)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_process_can_use_a_loaded_parser(parser):
    expected, context = parser.parse(SENTENCES), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: sys.exit(parser.parse(SENTENCES) != expected))
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_parser_and_vectors_need_no_heavy_library_and_no_cache(cache):
    program = """
import sys
from nli.core.download import DownloadSettings
from nli.text.syntax.parsers import fetch_parser
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource

[parse] = fetch_parser("builtin", DownloadSettings()).load().parse(["Dogs bark."])
source = VectorSource(VectorSettings(source="builtin"), DownloadSettings())
source.fetch()
assert source.open().look_up(parse.word)[1].all()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True)
    heavy = {"torch", "spacy", "transformers", "pandas", "pyarrow", "scipy", "dvc", "onnx"}
    assert heavy.isdisjoint(modules.split())
    assert not cache.exists()


def test_the_recorded_checksum_is_that_of_the_files_and_the_vectors():
    record = read_json(BUILTIN_PARSER / RECORD)
    assert record["vectors"] == builtin_checksum()
    checksum = files_checksum(BUILTIN_PARSER, record["relations"], record["tags"])
    assert fetch_parser("builtin", DownloadSettings()).identity["checksum"] == checksum


def test_a_damaged_graph_is_explained(tmp_path):
    folder = shutil.copytree(BUILTIN_PARSER, tmp_path / "parser")
    (folder / "heads.onnx").write_bytes(b"not a graph")
    with pytest.raises(InputError, match="Install the package again"):
        BuiltinParser(folder)
