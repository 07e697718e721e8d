"""Scoring a model on labelled claims and documents, for `nli evaluate` and `nli compare`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nli.corpus.labels import ENTAILMENT
from nli.inference.runner import Runner
from nli.inference.source import InputPair, PairSource
from nli.inference.verify.claims import claim_in
from nli.inference.verify.result import Verification
from nli.inference.verify.verifier import Verifier

GOLD_EVIDENCE = "gold_evidence"  # An optional column: the sentences that people found decisive.
MEAN_SCORES = "balanced_accuracy", "roc_auc", "false_claims_passed", "true_claims_flagged"


class Verdicts(NamedTuple):
    """A model's verdicts on some rows. Each field is an array with an entry for each row.

    Attributes:
        support: The probability that the claim is supported.
        passed: Whether that reaches the threshold.
        is_true: Whether the gold label says that it is supported.
        has_gold_evidence: Whether its evidence has a gold sentence, or NaN if it has none marked.
        has_decisive_gold_evidence: The same for the decisive part of the evidence.
    """

    support: np.ndarray
    passed: np.ndarray
    is_true: np.ndarray
    has_gold_evidence: np.ndarray
    has_decisive_gold_evidence: np.ndarray

    def select(self, rows: Sequence[int]) -> "Verdicts":
        """Return the verdicts on these `rows`."""
        return Verdicts._make(column[list(rows)] for column in self)


def verify_rows(
    runner: Runner, threshold: float, source: PairSource, labelled_only: bool
) -> Verdicts:
    """Verify the rows of `source` with `runner` at `threshold`: all, or the `labelled_only`."""
    read = source.labelled if labelled_only else source.pairs
    total = source.labelled_size if labelled_only else source.size
    results = Verifier(runner, threshold).verify(map(claim_in, read()), total)
    rows = [
        (
            result.support,
            result.label == "supported",
            row.gold_label == ENTAILMENT,
            *_gold_evidence_found(row, result),
        )
        for row, (_, result) in zip(read(), results, strict=True)
    ]
    return Verdicts._make(map(np.array, zip(*rows, strict=True)))


def grounding_scores(
    verdicts: Verdicts, groups: Mapping[str, Mapping[str, Sequence[int]]]
) -> dict[str, Any]:
    """Return the scores of all the `verdicts`, and of each of the `groups` with their mean.

    A score that needs both labels is None where only one occurs, and is left out of the mean.
    """
    result = _scores(verdicts)
    for column, members in groups.items():
        by_value = {value: _scores(verdicts.select(rows)) for value, rows in members.items()}
        result.setdefault("by", {})[column] = by_value
        result.setdefault("mean_by", {})[column] = {
            name: _mean([score[name] for score in by_value.values() if score[name] is not None])
            for name in MEAN_SCORES
        }
    return result


def roc_auc(scores: np.ndarray, is_true: np.ndarray) -> float | None:
    """Return the chance that a true row scores above a false one, with a tie counting as half."""
    true, false = scores[is_true], np.sort(scores[~is_true])
    if not (len(true) and len(false)):
        return None
    below = false.searchsorted(true, "left") + false.searchsorted(true, "right")
    return float(below.sum() / (2 * len(true) * len(false)))


def balanced_correctness(verdicts: Verdicts) -> np.ndarray:
    """Return a weight for each right verdict and 0 for a wrong one. Their mean is balanced."""
    _, label, counts = np.unique(verdicts.is_true, return_inverse=True, return_counts=True)
    return (verdicts.passed == verdicts.is_true) * len(label) / (len(counts) * counts[label])


def _scores(verdicts: Verdicts) -> dict[str, Any]:
    support, passed, is_true, *evidence = verdicts
    auc = roc_auc(support, is_true)
    scores = {
        "rows": len(support),
        "balanced_accuracy": None if auc is None else _mean(balanced_correctness(verdicts)),
        "roc_auc": auc,
        "false_claims_passed": _mean(passed[~is_true]),
        "true_claims_flagged": _mean(~passed[is_true]),
    }
    for name, found in zip(("evidence_recall", "decisive_evidence_recall"), evidence, strict=True):
        if (recall := _mean(found[is_true & ~np.isnan(found)])) is not None:
            scores[name] = recall
    return scores


def _mean(values: Sequence[float] | np.ndarray) -> float | None:
    return float(np.mean(values)) if len(values) else None


def _gold_evidence_found(row: InputPair, result: Verification) -> tuple[float, float]:
    """Whether the evidence has a gold sentence, and whether its decisive part has.

    People split sentences differently, so half of a gold sentence is enough.
    """
    given = row.values.get(GOLD_EVIDENCE)
    texts = [given] if isinstance(given, str) else given if isinstance(given, list) else []
    gold = [
        (number, start, start + len(text))
        for text in texts
        for number, source in enumerate(row.fields["sources"])
        if isinstance(text, str) and text and (start := source.find(text)) >= 0
    ]
    if not gold:
        return np.nan, np.nan

    def has_gold(evidence: set[tuple[Any, int, int]]) -> float:
        return float(
            any(
                2 * sum(max(min(end, b) - max(start, a), 0) for s, a, b in evidence if s == source)
                >= end - start
                for source, start, end in gold
            )
        )

    evidence = [each for sentence in result.sentences for each in sentence.evidence]
    return (
        has_gold({(each.source, each.start, each.end) for each in evidence}),
        has_gold({(each.source, each.start, each.end) for each in evidence if each.decisive}),
    )
