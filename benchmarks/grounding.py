"""The measurements behind docs/grounding.md that `nli evaluate` and `nli compare` do not give.

ROWS, DEV and TEST have JSON Lines of `set`, `document`, `claim` and `label`, and may be gzipped.
VERIFIED is what `nli verify` writes for such a file. Every score is a mean over the sets.

    python -m benchmarks.grounding sample ROWS SIZE      # SIZE rows of each set, half of each label
    python -m benchmarks.grounding overlap DEV TEST      # the baseline of word overlap
    python -m benchmarks.grounding ablations DEV MODEL   # what each part of the method is worth
    python -m benchmarks.grounding thresholds VERIFIED   # the errors at several thresholds
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np

from nli.evaluation.grounding import Verdicts, grounding_scores
from nli.formats.rows import read_lines
from nli.inference.runner import Runner
from nli.inference.verify.result import Claim
from nli.inference.verify.settings import THRESHOLD
from nli.inference.verify.verifier import Verifier
from nli.store.opening import open_model
from nli.text.documents.terms import stem, terms_of
from nli.text.encode_pairs import TextPair

Rows = list[dict[str, Any]]
FINDING, JUDGING = "nli.text.documents.evidence", "nli.inference.evidence"
ABLATIONS: dict[str, dict[str, Any]] = {
    "The whole method": {},
    "One sentence of evidence": {f"{FINDING}.CHOICE_SIZES": (1,)},
    "One choice, of five sentences": {
        f"{FINDING}.CHOICE_SIZES": (5,),
        f"{FINDING}.MAX_SHORT_TERMS": -1,
    },
    "No antecedents for pronouns": {
        f"{FINDING}.FURTHEST_ANTECEDENT": 0,
        f"{FINDING}.CONTEXT_WEIGHT": 0,
    },
    "No titles or headings": {f"{FINDING}.MAX_HEADING_WORDS": 0},
    "No word vectors": {f"{FINDING}.UNRELATED_COSINE": 2},
    "No cost for a missing key term": {f"{JUDGING}.MISSING_TERM_COST": 0},
    "No weight for coverage": {f"{JUDGING}.COVERAGE_WEIGHT": 0},
}


def read(file: str) -> Rows:
    """Return the rows of `file`."""
    return list(map(json.loads, read_lines(Path(file))))


def sample(file: str, size: str) -> None:
    """Print a balanced sample of `size` rows of each set in `file`, drawn with seed 0."""
    groups = defaultdict(list)
    for row in read(file):
        groups[row["set"], row["label"]].append(row)
    for group in groups.values():
        random.Random(0).shuffle(group)
        for row in group[: int(size) // 2]:
            print(json.dumps(row))


def overlap(dev: str, test: str) -> None:
    """Print the scores of word overlap on `test`, at the threshold that is best on `dev`."""
    dev_rows, test_rows = read(dev), read(test)
    dev_overlaps = list(map(_overlap, dev_rows))

    def dev_accuracy(threshold: float) -> float:
        return _scores(dev_rows, dev_overlaps, threshold)["mean_by"]["set"]["balanced_accuracy"]

    best = max((percent / 100 for percent in range(5, 100, 5)), key=dev_accuracy)
    scores = _scores(test_rows, list(map(_overlap, test_rows)), best)
    print(json.dumps({"threshold": best} | scores, indent=2))


def ablations(file: str, name: str) -> None:
    """Print the scores of the model `name` on `file`, with each part of the method left out."""
    rows, model = read(file), open_model(name)
    known: dict[TextPair, np.ndarray] = {}
    claims = [Claim(row["claim"], {0: row["document"]}, "A row") for row in rows]
    logits = model.logits

    def remembered_logits(pairs: Sequence[TextPair], skip_too_long: bool = False) -> np.ndarray:
        if new := [pair for pair in pairs if pair not in known]:
            known.update(zip(new, logits(new, skip_too_long), strict=True))
        return np.array([known[pair] for pair in pairs])

    for title, changes in ABLATIONS.items():
        with ExitStack() as stack:
            stack.enter_context(patch.object(model, "logits", remembered_logits))
            stack.enter_context(patch.object(type(model), "is_explainable", False))
            for constant, value in changes.items():
                stack.enter_context(patch(constant, value))
            results = [result for _, result in Verifier(Runner(model)).verify(claims)]
        _print_means(title, rows, [result.support for result in results])
        if not changes:
            means = [
                fmean([each.support for each in result.sentences if each.support] or [0])
                for result in results
            ]
            _print_means("The mean sentence, and not the weakest", rows, means)


def thresholds(file: str) -> None:
    """Print the errors at several thresholds, and how often each level of support is right."""
    rows = [row | {"label": row["gold_label"]} for row in read(file)]
    support = np.array([row["support"] for row in rows])
    for threshold in 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8:
        _print_means(f"At {threshold}", rows, support, threshold)
    is_true = np.array([row["label"] == "supported" for row in rows])
    for fifth in range(5):
        members = is_true[np.floor(5 * support) == fifth]
        print(f"Support from {20 * fifth}%: {members.mean():.0%} of {len(members)} are supported")


def _overlap(row: dict[str, Any]) -> float:
    """Return the fraction of the claim's content words that its document has, in any form."""
    claim, document = (set(map(stem, terms_of(row[side]))) for side in ("claim", "document"))
    return len(claim & document) / max(len(claim), 1)


def _scores(rows: Rows, support: Any, threshold: float) -> dict[str, Any]:
    sets = defaultdict(list)
    for number, row in enumerate(rows):
        sets[row["set"]].append(number)
    is_true = np.array([row["label"] == "supported" for row in rows])
    support, unmarked = np.array(support), np.full(len(rows), np.nan)
    verdicts = Verdicts(support, support >= threshold, is_true, unmarked, unmarked)
    return grounding_scores(verdicts, {"set": sets})


def _print_means(title: str, rows: Rows, support: Any, threshold: float = THRESHOLD) -> None:
    means = _scores(rows, support, threshold)["mean_by"]["set"]
    print(f"{title}:", *(f"{name} {100 * mean:.1f}" for name, mean in means.items()), flush=True)


if __name__ == "__main__":
    functions: list[Callable[..., None]] = [sample, overlap, ablations, thresholds]
    commands = {function.__name__: function for function in functions}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        raise SystemExit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
