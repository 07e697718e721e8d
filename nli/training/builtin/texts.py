"""The text files that the built-in parser and vectors are made from, and spaCy's trees of them."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from nli.core.files import file_hash
from nli.core.progress import progress_bar
from nli.corpus.cleaning import clean_text
from nli.corpus.pairs import text_id
from nli.errors import InputError
from nli.formats.rows import read_lines
from nli.text.syntax.parsers import ParserModel
from nli.text.syntax.store import ParseStore

TEXT_KEYS = ("text", "sentence1", "sentence2")
MAX_TEXT_LENGTH = 5_000  # A longer line is most likely many rows of a corpus run together.
TEXTS_PER_SHARD = 5_000


def read_texts(path: Path) -> list[str]:
    """Return the distinct texts in the file at `path`, which may be gzipped.

    A JSON Lines file gives the values under `TEXT_KEYS`, and any other file gives its lines.
    A value with several lines is one text for each line.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a JSON Lines file or a text file.")
    lines = [line for line in read_lines(path) if line.strip()]
    if ".jsonl" in path.suffixes:
        values = (row.get(key) or "" for row in map(json.loads, lines) for key in TEXT_KEYS)
        try:
            lines = [line for value in values for line in value.split("\n")]
        except (ValueError, AttributeError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Each line must be a JSON object that has "
                f"strings under the keys {TEXT_KEYS}."
            ) from None
    texts = [
        text for text in dict.fromkeys(map(clean_text, lines)) if 0 < len(text) <= MAX_TEXT_LENGTH
    ]
    if not texts:
        raise InputError(f"{path} holds no text. Its rows need one of the keys {TEXT_KEYS}.")
    return texts


def sample_texts(texts: Sequence[str], max_words: int, seed: int) -> list[str]:
    """Return `texts` in the random order that `seed` gives, until they hold `max_words` words."""
    shuffled = random.Random(seed).sample(texts, len(texts))
    words_so_far = np.cumsum([text.count(" ") + 1 for text in shuffled])
    return shuffled[: np.searchsorted(words_so_far, max_words) + 1]


def parse_texts(texts: Sequence[str], teacher: ParserModel, work: Path) -> pa.Table:
    """Return a table with one row for each text, whose columns are the fields of `Parse`.

    Args:
        texts: The texts to parse. The rows are in the order of their ids, which is arbitrary.
        teacher: The parser whose trees are wanted.
        work: A folder that keeps the trees, so that an interrupted run goes on where it stopped.
    """
    store = ParseStore(work, teacher.identity)
    texts_by_id = {text_id(text): text for text in texts}
    parsed = set(store.known_ids().tolist())
    if missing := [key for key in texts_by_id if key not in parsed]:
        parser = teacher.load()
        for start in progress_bar("Parsing", iterable=range(0, len(missing), TEXTS_PER_SHARD)):
            ids = missing[start : start + TEXTS_PER_SHARD]
            store.add(ids, parser.parse([texts_by_id[key] for key in ids]))
    return store.select(np.array(sorted(texts_by_id)))


def describe_inputs(paths: Sequence[Path]) -> list[dict[str, str]]:
    """Return the checksum of each file in `paths`, and its name with that of its own folder."""
    return [
        {"name": f"{path.resolve().parent.name}/{path.name}", "sha256": file_hash(path)}
        for path in paths
    ]
