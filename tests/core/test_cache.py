"""A damaged cache is rebuilt, and one that cannot be written is explained."""

import multiprocessing
import os
import resource
import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from nli.core.download import DownloadSettings
from nli.core.files import file_hash
from nli.core.pool import in_order
from nli.errors import InputError
from nli.store.resources import named_vectors
from nli.text.vectors.lookup import CachedVectors

MATRIX = np.random.default_rng(0).normal(size=(500, 8)).astype(np.float32)
WORDS = [f"word{row}" for row in range(len(MATRIX))]
FILES = "matrix.f32", "index.sqlite", "shape.json", "rows.crc32", "checksum.json"


@pytest.fixture
def conversions(tmp_path):
    """A file that grows by one character at each conversion, in whichever process."""
    return tmp_path / "conversions"


@pytest.fixture
def open_vectors(cache, conversions):
    def read():
        with conversions.open("a") as log:
            log.write("x")
        yield MATRIX, [(word.encode(), row) for row, word in enumerate(WORDS)]

    return lambda: CachedVectors("abc", read)


def is_right(vectors):
    found, known = vectors.look_up(WORDS)
    return bool(known.all()) and np.array_equal(found, MATRIX)


def flip_a_bit(path):
    """The file keeps its size and its time."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def zero_the_end(path):
    content = path.read_bytes()
    path.write_bytes(content[:4].ljust(len(content), b"\0"))


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", [flip_a_bit, zero_the_end, cut_short, os.remove])
def test_damaged_vectors_are_rebuilt_once(open_vectors, conversions, name, damage, capsys):
    damage(open_vectors().folder / name)
    assert is_right(open_vectors()) and is_right(open_vectors())
    assert conversions.read_text() == "xx"
    assert capsys.readouterr().err.count("Rebuilding") == 1


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", [zero_the_end, cut_short])
def test_damage_to_open_vectors_changes_no_answer(open_vectors, name, damage):
    vectors = open_vectors()
    damage(vectors.folder / name)
    assert is_right(vectors)


def test_forked_workers_share_one_rebuild(open_vectors, conversions):
    vectors = open_vectors()
    zero_the_end(vectors.folder / "matrix.f32")
    answers = in_order(lambda _: is_right(vectors), [(None, None)] * 8, workers=4)
    assert [right for _, right in answers] == [True] * 8
    assert is_right(vectors) and conversions.read_text() == "xx"


def test_processes_that_start_together_share_one_rebuild(open_vectors, conversions):
    (open_vectors().folder / "index.sqlite").unlink()
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(4)

    def job(_):
        barrier.wait(60)
        return is_right(open_vectors())

    assert [right for _, right in in_order(job, [(None, None)] * 4, workers=4)] == [True] * 4
    assert conversions.read_text() == "xx"


def test_an_old_conversion_and_an_abandoned_draft_leave_no_second_copy(open_vectors, cache):
    folder = open_vectors().folder
    for name in "rows.crc32", "checksum.json":  # which release 0.3.0 did not write
        (folder / name).unlink()
    zero_the_end(folder / "matrix.f32")
    shutil.copytree(folder, folder.parent / ".partial-killed" / folder.name)
    assert is_right(open_vectors())
    assert list(cache.rglob("matrix.f32")) == [folder / "matrix.f32"]


def test_an_intact_cache_is_not_written_to(open_vectors, cache):
    """Permissions do not bind root, so this looks for writes instead of forbidding them."""
    open_vectors()
    for lock in cache.rglob("*.lock"):
        lock.unlink()
    before = {path: path.stat().st_mtime_ns for path in cache.rglob("*")}
    assert is_right(open_vectors())
    assert {path: path.stat().st_mtime_ns for path in cache.rglob("*")} == before


def test_a_cache_that_cannot_be_made_is_named(open_vectors, cache):
    cache.touch()
    with pytest.raises(InputError, match=rf"The cache {cache} cannot be written.*NLI_CACHE"):
        open_vectors()


@contextmanager
def largest_file(size):
    """Writes past this size fail, as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("size", [9_000, 16_100], ids=["matrix", "index"])
def test_a_full_disk_is_explained_and_leaves_no_draft(open_vectors, cache, size):
    with pytest.raises(InputError, match=r"cannot be written.*NLI_CACHE"), largest_file(size):
        open_vectors()
    assert not list(cache.rglob(".partial-*"))


def test_a_models_own_vectors_are_rebuilt_only_from_their_own_file(cache, tmp_path):
    (file := tmp_path / "own.txt").write_text("dog 1 2\ncat 3 4\n")
    named = {"name": file.name, "checksum": file_hash(file)}
    vectors = named_vectors(named, DownloadSettings(), tmp_path, None)
    zero_the_end(vectors.folder / "matrix.f32")
    assert vectors.look_up(["cat"])[0].tolist() == [[3, 4]]

    given = named_vectors(named, DownloadSettings(), tmp_path, file)
    zero_the_end(vectors.folder / "matrix.f32")
    file.write_text("dog 1 2\ncat 5 6\n")
    with pytest.raises(InputError, match=r"own\.txt has changed"):
        given.look_up(["cat"])
    file.unlink()
    with pytest.raises(InputError, match=r"there is no .*own\.txt.*--vectors"):
        vectors.look_up(["cat"])
