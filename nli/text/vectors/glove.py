"""Reading GloVe's text format: each line is a word and its numbers, between spaces."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from nli.core.progress import progress_bar
from nli.errors import InputError
from nli.text.vectors.files import Block

LINES_IN_A_BLOCK = 10_000
DECIMAL = re.compile(rb"-?\d*\.\d+(e[-+]?\d+)?")
VECTOR_FILE_NAME = re.compile(r"(?!__).*\.(txt|vec)")  # macOS adds a folder __MACOSX to a zip.
Line = tuple[int, bytes]  # a line's number, from 1, and its content


def read_glove(path: Path) -> Iterator[Block]:
    """Yield the vectors at `path` in blocks, from a text file, a gzipped one, or a zip of one.

    Raises:
        InputError: The file is empty or unreadable, or one of its rows is malformed.
    """
    bar = progress_bar(f"Converting {path.name}", iterable=_raw_lines(path), unit=" words")
    lines = ((number, line.rstrip().replace(b"\t", b" ")) for number, line in enumerate(bar, 1))
    lines = (line for line in lines if line[1])
    number, first = next(lines, (0, b""))
    first = first.removeprefix(b"\xef\xbb\xbf")
    if re.fullmatch(rb"\d+ \d+", first):  # word2vec and fastText begin with the matrix's shape.
        number, first = next(lines, (0, b""))
    if not first:
        raise InputError(f"{path} is empty. Set vectors.source to a file in GloVe's text format.")
    width = max(first.count(b" "), 1)
    rest = chain([(number, first)], lines)
    while block := list(islice(rest, LINES_IN_A_BLOCK)):
        try:
            yield _parse(block, width)
        except ValueError:
            number = next(line[0] for line in block if not _is_well_formed(line, width))
            raise InputError(
                f"{path}, row {number}: expected a word and {width} finite numbers, as GloVe's "
                "text format has on every row. Correct or remove the row."
            ) from None


def _raw_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines, split at LF alone, as bytes: some of GloVe's words are not valid UTF-8."""
    try:
        if path.suffix.lower() != ".zip":
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield from file
            return
        with zipfile.ZipFile(path) as archive:
            names = list(filter(VECTOR_FILE_NAME.fullmatch, archive.namelist()))
            if len(names) != 1:
                raise InputError(
                    f"{path} holds {len(names)} files of vectors. "
                    "Unpack the one that you want, and set vectors.source to it."
                )
            with archive.open(names[0]) as member:
                while chunk := member.read(1 << 22) + member.readline():
                    yield from chunk.removesuffix(b"\n").split(b"\n")
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read ({error}). Download it again.") from None


def _parse(block: list[Line], width: int) -> Block:
    """Parse lines that each have a word and `width` numbers, or raise ValueError."""
    words, numbers = [], []
    for _, line in block:
        # A word may hold spaces, so the numbers are counted from the end.
        *parts, tail = line.split(b" ", max(line.count(b" ") - width + 1, 1))
        if not parts or (len(parts) > 1 and DECIMAL.fullmatch(parts[-1])):
            raise ValueError("too few or too many numbers")
        words.append(b" ".join(parts))
        numbers.append(tail)
    matrix = np.loadtxt(numbers, np.float32, comments=None, delimiter=" ", ndmin=2)
    if matrix.shape != (len(block), width) or not np.isfinite(matrix).all():
        raise ValueError("too few finite numbers")
    return matrix, zip(words, range(len(words)), strict=True)


def _is_well_formed(line: Line, width: int) -> bool:
    try:
        _parse([line], width)
    except ValueError:
        return False
    return True
