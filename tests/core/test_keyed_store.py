"""The cache of slow results on disk."""

import sqlite3
from contextlib import closing

import pytest

from nli.core.keyed_store import KeyedStore
from nli.errors import InputError


def logits_store(path):
    return KeyedStore(path, "done", ["p", "h"], ["logits"])


def test_entries_are_kept_and_the_first_value_of_a_key_stays(tmp_path):
    path = tmp_path / "new" / "store.sqlite"
    assert logits_store(path).read_all() == {}
    logits_store(path).add({(1, 2): (b"first",), (2, 1): (None,)})
    logits_store(path).add({(1, 2): (b"second",), (1, -(2**63)): (b"",)})
    expected = {(1, 2): (b"first",), (2, 1): (None,), (1, -(2**63)): (b"",)}
    assert logits_store(path).read_all() == expected


def test_a_table_that_sqlite_wrote_directly_is_read_and_extended(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        connection.execute("CREATE TABLE done (p, h, logits, PRIMARY KEY (p, h))")
        connection.execute("INSERT INTO done VALUES (1, 2, x'00ff')")
        connection.commit()
    store = logits_store(tmp_path / "store.sqlite")
    store.add({(3, 4): (b"new",)})
    assert store.read_all() == {(1, 2): (b"\x00\xff",), (3, 4): (b"new",)}


def test_a_damaged_file_is_named_with_the_remedy(tmp_path):
    (tmp_path / "store.sqlite").write_text("This is not a database. " * 50)
    with pytest.raises(InputError, match=r"store\.sqlite cannot be used.*delete it"):
        logits_store(tmp_path / "store.sqlite").read_all()
