"""Testing a model on edited sentences, one kind of edit at a time: the work of `nli check`.

An *edit* changes a sentence by a rule that fixes the label, as when subject and object are swapped.
`nli.text.edits` makes them.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from nli.core.download import DownloadSettings
from nli.corpus.cleaning import clean_text
from nli.corpus.columns import Columns
from nli.corpus.labels import ENTAILMENT, NLI_LABELS
from nli.corpus.limits import check_passage_size
from nli.errors import InputError
from nli.evaluation.scores import accuracy, is_right
from nli.formats.read import JSON_START, suffix_of
from nli.formats.rows import read_lines
from nli.inference.runner import Runner
from nli.inference.source import PairSource, ReadOptions, input_pair
from nli.store.card import was_trained_on_edits
from nli.store.model import Model
from nli.text.edits.make import KINDS, Edit, make_edits
from nli.text.syntax.parsers import fetch_parser

BUILT_IN = Path(__file__).with_name("sentences.txt")
MAX_SENTENCES = 5000  # If there are more, only a random sample of this size is edited.


def check_checkable(model: Model) -> None:
    """Refuse `model` unless it has NLI's labels, since those are the labels that edits have."""
    if ENTAILMENT not in model.labels or not NLI_LABELS.issuperset(model.labels):
        raise InputError(
            f"{model.name} has the labels {', '.join(model.labels)}, and edits ask about "
            "entailment. Say what they mean with --label-map, or score it with `nli evaluate`."
        )


def read_sentences(file: Path, options: ReadOptions, model: Model) -> list[str]:
    """Return the distinct sentences to edit.

    Args:
        file: A file of pairs, or a text file with a sentence on each line.
        options: How to read the file, such as its column names and text encoding.
        model: The model to check, which gives the defaults for `options`.
    """
    if _is_plain_text(file, options):
        texts = list(map(clean_text, read_lines(file, options.encoding)))
        for number, text in enumerate(texts, 1):
            check_passage_size(text, f"{file}, row {number}")
    else:
        pairs = PairSource(file, model, options).pairs()
        texts = [text for pair in pairs for text in (pair.premise, pair.hypothesis)]
    return list(filter(None, dict.fromkeys(texts)))


def _is_plain_text(file: Path, options: ReadOptions) -> bool:
    """A file named .txt may hold a table too, which its first line shows."""
    if suffix_of(file) not in (".txt", "") or options.columns:
        return False
    first_line = next(filter(str.strip, read_lines(file, options.encoding)), "")
    is_header = Columns().is_header(re.split("[,;|]", first_line))
    return not (is_header or "\t" in first_line or JSON_START.match(first_line))


def edits_of(sentences: Sequence[str], size: int, seed: int) -> list[Edit]:
    """Make edited pairs, of which half are entailed. They do not depend on the model.

    Args:
        sentences: The sentences to edit.
        size: The largest number of pairs of each kind.
        seed: The seed of the sample of sentences, and of the edits.
    """
    parser = fetch_parser("builtin", DownloadSettings()).load()
    sample = Random(seed).sample(sentences, min(len(sentences), MAX_SENTENCES))
    # Each copy of a parse is one attempt at an edit, so a short list is repeated.
    attempts = parser.parse(sample) * math.ceil(4 * size / max(len(sample), 1))
    if not (edits := make_edits(attempts, size - size % 2, seed)):
        raise InputError(
            "No sentence can be edited. Give plain English statements of 3 to 40 words, "
            "or no file for the built-in ones."
        )
    return edits


def check(runner: Runner, edits: Sequence[Edit], examples: int) -> dict[str, Any]:
    """Return the model's accuracy on each kind of edit.

    Args:
        runner: The loaded model.
        edits: The edited pairs.
        examples: The number of wrongly answered pairs to list for each kind.
    """
    pairs = (input_pair(edit.premise, edit.hypothesis, "An edit", runner.model) for edit in edits)
    answers = [prediction.label for _, prediction in runner.with_progress(pairs, len(edits))]
    correct = is_right([edit.label for edit in edits], answers, runner.model.labels)
    kinds = {}
    for kind in KINDS:
        if rows := [row for row, edit in enumerate(edits) if edit.kind == kind]:
            failures = [_failure(edits[row], answers[row]) for row in rows if not correct[row]]
            kinds[kind] = accuracy(correct[rows]) | {"failures": failures[:examples]}
    training = runner.model.training
    return {
        "model": runner.model.name,
        "trained_on_edits": was_trained_on_edits(training) if training else None,
        "kinds": kinds,
        "no_sentence_fit": [kind for kind in KINDS if kind not in kinds],
    }


def _failure(edit: Edit, answer: str) -> dict[str, str]:
    return {
        "premise": edit.premise,
        "hypothesis": edit.hypothesis,
        "gold_label": edit.label,
        "label": answer,
    }
