"""The word vectors that ship in the package."""

import numpy as np
import pytest

from nli.core.download import DownloadSettings
from nli.core.files import file_hash
from nli.errors import InputError
from nli.text.vectors.compressed import ARRAYS, BUILTIN_VECTORS, CompressedVectors, builtin_vectors
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from nli.training.builtin.vectors import repeated_rows


def source(name):
    return VectorSource(VectorSettings(source=name), DownloadSettings())


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def test_the_recorded_checksum_is_that_of_the_file():
    checksum = file_hash(BUILTIN_VECTORS / ARRAYS)
    assert source("builtin").identity == {"name": "builtin", "checksum": checksum}


@pytest.mark.parametrize(
    ("words", "least_cosine"),
    [("the , n't Dog 3 running", 0.998), ("aardvark Trondheim obfuscate", 0.93)],
)
def test_vectors_are_close_to_spacys_and_closest_for_common_words(words, least_cosine):
    ours, known = source("builtin").open().look_up(words.split())
    theirs, _ = source("spacy").open().look_up(words.split())
    assert known.all() and ours.dtype == np.float32
    assert (unit(ours) * unit(theirs)).sum(axis=1).min() > least_cosine
    assert np.linalg.norm(ours, axis=1) == pytest.approx(np.linalg.norm(theirs, axis=1), rel=0.15)


def test_different_unknown_words_get_unrelated_vectors():
    words = [f"zq{k}x" for k in range(2000)] + ["a" * 40, "a" * 41, "\ud800", "\U0010ffff"]
    vectors, known = builtin_vectors().look_up(words)
    assert not known.any()
    assert np.triu(unit(vectors) @ unit(vectors).T, 1).max() < 0.5
    assert vectors.std() == pytest.approx(0.35, abs=0.01)


def test_an_unknown_words_vector_depends_on_its_lower_case_form_alone():
    vectors, _ = builtin_vectors().look_up(["zq1x", "dog", "ZQ1X"])
    assert np.array_equal(vectors[0], vectors[2])
    # Stored models rely on these very values, in every process and release.
    assert vectors[0, :2] == pytest.approx([0.30797, 0.24694], abs=1e-5)


def test_no_two_known_words_share_a_vector():
    vectors = builtin_vectors()
    assert len(vectors.words) >= 100_000
    matrix = vectors.decode(np.arange(len(vectors.words)))
    assert repeated_rows(matrix) == []
    assert repeated_rows(np.vstack([matrix[:2000], 2 * matrix[7]])) == [2000]


def test_a_damaged_file_is_explained(tmp_path):
    content = bytearray((BUILTIN_VECTORS / ARRAYS).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / ARRAYS).write_bytes(content)
    with pytest.raises(InputError, match="Install the package again"):
        CompressedVectors(tmp_path)
