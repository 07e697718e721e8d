"""Vectors from a user's file or a download, which are converted into the cache."""

import gzip
import re

import numpy as np
import pytest

from nli.core.download import DownloadSettings
from nli.errors import InputError
from nli.text.vectors import glove
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from tests.support.data import zipped
from tests.support.workspace import SHARED

TEXT = (
    b"the 1 2\nThe 3 4\nParis 5 6\n. . . 7 8\nthe 9 9\n\xff\xfe 0 0\n"
    b"a\xc2\x85b\rc 1 1\n2 2.5 -1e-2\n# 4 4\n"
)
EXPECTED = {"The": [1, 2], "Paris": [5, 6], ". . .": [7, 8], "2": [2.5, -0.01], "#": [4, 4]}


def open_vectors(source):
    return VectorSource(VectorSettings(source=str(source)), DownloadSettings()).open()


@pytest.fixture
def load(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(glove, "LINES_IN_A_BLOCK", 2)

    def load(content, name="v.txt"):
        (tmp_path / name).write_bytes(content)
        return open_vectors(tmp_path / name)

    return load


FORMS = {
    "plain.txt": TEXT,
    "windows.txt": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b" \r\n\r\n"),
    "fasttext.vec": b"9 2\n" + TEXT,
    "packed.txt.gz": gzip.compress(TEXT),
    "packed.zip": zipped({"glove.840B.300d.txt": TEXT}),
}


@pytest.mark.parametrize("name", FORMS)
def test_words_are_found_in_lower_case_then_as_written(load, name):
    vectors, known = load(FORMS[name], name).look_up([*EXPECTED, "paris"])
    assert known.tolist() == [True] * len(EXPECTED) + [False]
    np.testing.assert_allclose(vectors[:-1], list(EXPECTED.values()))


def test_unknown_words_share_a_hundred_fixed_vectors(load):
    source = load(TEXT)
    assert len(np.unique(source.look_up([f"w{k}" for k in range(3000)])[0], axis=0)) == 100
    # Stored models rely on this very value, in every process and release.
    np.testing.assert_allclose(
        source.look_up(["zebra", "Zebra"])[0], [[0.3315382, -0.0542535]] * 2, atol=1e-6
    )


def test_a_source_is_converted_once_and_an_edit_is_noticed(load, cache):
    matrix = load(TEXT).folder / "matrix.f32"
    written = matrix.stat().st_mtime_ns
    assert (load(TEXT).folder / matrix.name).stat().st_mtime_ns == written
    assert load(b"the 5 5\n").look_up(["the"])[0].tolist() == [[5, 5]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "v.txt", "v.txt is empty"),
        (TEXT + b"cut 1\n", "v.txt", "row 10: expected a word and 2 finite numbers"),
        (b"a 1 2\nb 0.1 0.2 0.3\n", "v.txt", "row 2: expected"),
        (b"a 1 2\nb 1 x\n", "v.txt", "row 2: expected"),
        (b"a 1 2\nb 1 nan\n", "v.txt", "row 2: expected"),
        (b"words\nonly\n", "v.txt", "row 1: expected"),
        (b"not a zip", "v.zip", "v.zip cannot be read"),
        (zipped({"a.txt": TEXT, "b.txt": TEXT}), "v.zip", "holds 2 files of vectors"),
    ],
    ids=range(8),
)
def test_bad_files_are_explained_and_leave_nothing(load, cache, content, name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content, name)
    assert not list(cache.rglob("matrix*"))


def test_an_unknown_source_is_refused():
    with pytest.raises(InputError, match=r"no such file\. Use builtin, spacy, glove\.840B"):
        open_vectors("glove")


@pytest.mark.skipif(not SHARED.exists(), reason="needs lines of GloVe 840B")
def test_spacys_vectors_are_glove():
    [(matrix, rows)] = glove.read_glove(SHARED / "formats/glove.840B.300d.txt")
    rows = {word.decode(): row for word, row in rows if word.islower()}
    assert len(rows) > 50
    ours, _ = open_vectors("spacy").look_up(list(rows))
    np.testing.assert_allclose(ours, matrix[list(rows.values())], atol=1e-6)
