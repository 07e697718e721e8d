"""The text files that the built-in parser and vectors are made from, and spaCy's trees of them."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nli.core.download import DownloadSettings
from nli.core.files import file_hash, read_json, replacing_folder, write_json
from nli.core.progress import progress_bar
from nli.corpus.cleaning import clean_text
from nli.corpus.pairs import text_id
from nli.errors import InputError
from nli.formats.rows import read_lines
from nli.text.syntax.parsers import ParserModel, fetch_parser
from nli.text.syntax.store import ParseStore

TEXT_KEYS = ("text", "sentence1", "sentence2")
MAX_TEXT_LENGTH = 5_000  # A longer line is most likely many rows of a corpus run together.
TEXTS_PER_SHARD = 5_000
TREES, ORIGIN = "trees", "origin.json"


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


def write_trees(files: Sequence[Path], words_per_file: int, seed: int, work: Path) -> None:
    """Parse a sample of each file with spaCy, and keep all that training needs in one folder.

    Args:
        files: The files of text.
        words_per_file: The most words to take from each.
        seed: The seed of the samples.
        work: The folder to keep the trees in.
    """
    teacher = fetch_parser("spacy", DownloadSettings())
    with replacing_folder(work / TREES) as draft:
        for number, file in enumerate(files):
            texts = sample_texts(read_texts(file), words_per_file, seed)
            trees = parse_texts(texts, teacher, work)
            pq.write_table(
                trees, draft / f"{number}.parquet", compression="zstd", compression_level=15
            )
        origin = {
            "teacher": teacher.identity,
            "sample": {"words_per_file": words_per_file, "seed": seed},
            "inputs": describe_inputs(files),
        }
        write_json(draft / ORIGIN, origin)


def read_trees(work: Path) -> tuple[list[pa.Table], dict[str, Any]]:
    """Return each file's trees that `write_trees` left in `work`, and a record of their origin."""
    folder = work / TREES
    if not (folder / ORIGIN).is_file():
        raise InputError(f"{folder} holds no trees. Name the files of text to learn from.")
    origin = read_json(folder / ORIGIN)
    return [pq.read_table(folder / f"{k}.parquet") for k in range(len(origin["inputs"]))], origin


def describe_inputs(paths: Sequence[Path]) -> list[dict[str, str]]:
    """Return the checksum of each file in `paths`, and its name with that of its own folder."""
    return [
        {"name": f"{path.resolve().parent.name}/{path.name}", "sha256": file_hash(path)}
        for path in paths
    ]
