"""A list that can be far larger than memory, because all but its last items are in a file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

from nli.errors import InputError

# A block ends when it reaches either limit. One item can hold a whole document.
ITEMS_IN_A_BLOCK, CHARACTERS_IN_A_BLOCK = 2000, 20_000_000


class Spool:
    """Items are appended once, and can then be read in order any number of times.

    The file has no name and only this process can read it, so nothing stays behind if the process
    is killed. The file is not created at all if the items fit in one block.
    """

    def __init__(self) -> None:
        self._block_offsets: list[int] = []
        self._last_block: list[Any] = []
        self._characters = 0

    def append(self, item: Any, characters: int = 0) -> None:
        """Add `item`, which must be picklable and holds about this many `characters`."""
        self._characters += characters
        self._last_block.append(item)
        if len(self._last_block) < ITEMS_IN_A_BLOCK and self._characters < CHARACTERS_IN_A_BLOCK:
            return
        try:
            self._block_offsets.append(self._file.tell())
            pickle.dump(self._last_block, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"The pairs cannot be kept in a temporary file ({error.strerror}). Set TMPDIR to a "
                "folder that has more room."
            ) from None
        self._last_block, self._characters = [], 0

    def __iter__(self) -> Iterator[Any]:
        for offset in self._block_offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._last_block

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file
