"""A behavioural check: a model's answers on edits of some sentences, kind by kind."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from nli.core.download import DownloadSettings
from nli.corpus.columns import SIDES, Columns
from nli.corpus.labels import ENTAILMENT, NLI_LABELS
from nli.corpus.limits import check_passage
from nli.corpus.pairs import clean_text
from nli.errors import InputError
from nli.evaluation.scores import accuracy, is_right
from nli.formats.read import JSON, suffix_of
from nli.formats.rows import read_lines
from nli.inference.runner import Stream
from nli.inference.source import Pair, Reading
from nli.store.card import saw_edits
from nli.store.folder_model import Model
from nli.text.edits.make import KINDS, Edit, make_edits
from nli.text.syntax.parsers import fetch_parser

BUILT_IN = Path(__file__).with_name("sentences.txt")
MOST_SENTENCES = 5000  # a seeded sample is edited


def check_checkable(model: Model) -> None:
    if ENTAILMENT not in model.labels or not NLI_LABELS.issuperset(model.labels):
        raise InputError(
            f"{model.name} has the labels {', '.join(model.labels)}, and edits ask about "
            "entailment. Say what they mean with --label-map, or score it with `nli evaluate`."
        )


def read_sentences(file: Path, reading: Reading, model: Model) -> list[str]:
    """The passages of a file of pairs, or the lines of a text file that holds no table."""
    is_text = suffix_of(file) in (".txt", "")
    first = next(filter(str.strip, read_lines(file, reading.encoding)), "") if is_text else ""
    if is_text and not (reading.columns or "\t" in first or JSON.match(first) or _is_header(first)):
        texts = list(map(clean_text, read_lines(file, reading.encoding)))
        for number, text in enumerate(texts, 1):
            check_passage(text, f"{file}, row {number}")
    else:
        pairs = reading.source(file, model).pairs()
        texts = [clean_text(str(getattr(pair, side))) for pair in pairs for side in SIDES]
    return list(filter(None, dict.fromkeys(texts)))


def _is_header(line: str) -> bool:
    return Columns().is_header(re.split("[,;|]", line))


def edits_of(sentences: Sequence[str], size: int, seed: int, downloads: Path | None) -> list[Edit]:
    """Up to `size` pairs of each kind, of which half are entailed. They suit any model alike."""
    parser = fetch_parser(
        "spacy", DownloadSettings(folder=str(downloads) if downloads else None)
    ).load()
    chosen = Random(seed).sample(sentences, min(len(sentences), MOST_SENTENCES))
    parses = parser.parse(chosen) * math.ceil(4 * size / max(len(chosen), 1))  # each is one try
    if not (edits := make_edits(parses, size - size % 2, seed)):
        raise InputError(
            "No sentence can be edited. Give plain English statements of 3 to 40 words, "
            "or no file for the built-in ones."
        )
    return edits


def check(stream: Stream, edits: Sequence[Edit], examples: int) -> dict[str, Any]:
    pairs = (Pair(edit.premise, edit.hypothesis, "An edit") for edit in edits)
    answers = [found.label for _, found in stream.with_progress(pairs, len(edits))]
    kinds = {}
    for kind in KINDS:
        if own := [(x, y) for x, y in zip(edits, answers, strict=True) if x.kind == kind]:
            right = [bool(is_right([x.label], [y], stream.model.labels)[0]) for x, y in own]
            failures = (
                {
                    "premise": x.premise,
                    "hypothesis": x.hypothesis,
                    "gold_label": x.label,
                    "label": y,
                }
                for (x, y), passed in zip(own, right, strict=True)
                if not passed
            )
            kinds[kind] = accuracy(np.array(right)) | {"failures": list(islice(failures, examples))}
    training = stream.model.training
    return {
        "model": stream.model.name,
        "trained_on_edits": saw_edits(training) if training else None,
        "kinds": kinds,
        "no_sentence_fit": [kind for kind in KINDS if kind not in kinds],
    }
