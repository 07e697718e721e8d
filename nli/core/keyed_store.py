"""A cache on disk for results that are slow to compute, such as a large model's outputs.

The cache is one table in an SQLite file. Each batch of results is committed as soon as it is
added, so a killed run loses at most one batch. Several processes may use one file at a time.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nli.errors import InputError

# One value for each column: a string, bytes, a number or None.
Cells = tuple[Any, ...]
LOCK_TIMEOUT_SECONDS = 600  # How long to wait while another process writes to the file.


@dataclass(frozen=True)
class KeyedStore:
    """A table of keys and their values in an SQLite file, which is created on first use.

    Keys and values are always tuples, even if they have only one column.

    Attributes:
        path: The SQLite file.
        table: The name of the table in that file.
        key_columns: The names of the columns that together identify an entry.
        value_columns: The names of the other columns.
    """

    path: Path
    table: str
    key_columns: Sequence[str]
    value_columns: Sequence[str]

    def read_all(self) -> dict[Cells, Cells]:
        """Return every stored value by its key."""
        key_width = len(self.key_columns)
        with self._connection() as connection:
            rows = connection.execute(f"SELECT {self._column_list} FROM {self.table}")
            return {row[:key_width]: row[key_width:] for row in rows}

    def add(self, entries: Mapping[Cells, Cells]) -> None:
        """Store `entries` in one transaction. A key that is already stored keeps its value."""
        placeholders = ", ".join("?" for _ in (*self.key_columns, *self.value_columns))
        with self._connection() as connection:
            connection.executemany(
                f"INSERT OR IGNORE INTO {self.table} ({self._column_list}) VALUES ({placeholders})",
                [(*key, *value) for key, value in entries.items()],
            )
            connection.commit()

    @property
    def _column_list(self) -> str:
        return ", ".join([*self.key_columns, *self.value_columns])

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Open the file, create the table if it is missing, and explain a failure of either."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=LOCK_TIMEOUT_SECONDS)) as connection:
                connection.execute(
                    f"CREATE TABLE IF NOT EXISTS {self.table} "
                    f"({self._column_list}, PRIMARY KEY ({', '.join(self.key_columns)}))"
                )
                yield connection
        except sqlite3.ProgrammingError:  # The caller is at fault, and the file is not.
            raise
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"The stored results in {self.path} cannot be used ({error}). Check that its "
                "folder is writable and has free space. If the file is damaged, delete it, and "
                "the results will be computed again."
            ) from None
