"""Choosing which of a file's pairs to explain."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from nli.corpus.labels import NLI_LABELS, SPELLINGS, collapse_label, normalize_name
from nli.errors import InputError
from nli.inference.explain.analysis import Selection
from nli.inference.runner import Runner
from nli.inference.source import InputPair, PairSource


class LabelFilter(NamedTuple):
    """The labels that a pair must have to be explained. None allows any label.

    Attributes:
        gold: The label that the file gives the pair.
        predicted: The label that the model gives it.
    """

    gold: str | None = None
    predicted: str | None = None

    def checked(self, labels: Sequence[str], source: PairSource) -> "LabelFilter":
        """Return the filter spelt as in the model's `labels`, if it can apply to `source`."""
        if self.gold and not source.labelled_size:
            raise InputError("These pairs have no labels. Leave out --gold.")
        spellings = {normalize_name(label): label for label in labels}
        if NLI_LABELS.issuperset(labels):
            spellings = SPELLINGS

        def respelt(label: str | None) -> str | None:
            if not label or label in labels:
                return label or None
            if normalize_name(label) not in spellings:
                raise InputError(f"There is no label {label!r}. Use one of: {', '.join(labels)}.")
            return spellings[normalize_name(label)]

        return LabelFilter(respelt(self.gold), respelt(self.predicted))

    def __str__(self) -> str:
        return ", ".join(f"{name} {label}" for name, label in self._asdict().items() if label)


def select(runner: Runner, source: PairSource, max_pairs: int, wanted: LabelFilter) -> Selection:
    """Explain the most confident errors if there are gold labels, and otherwise the first pairs.

    Args:
        runner: The loaded model.
        source: The pairs to choose from.
        max_pairs: The largest number of pairs to explain.
        wanted: The labels to keep. If it names both, the pairs need not be errors.
    """
    if source.labelled_size:
        title, pairs = _most_confident(runner, source, max_pairs, wanted)
    elif wanted.predicted:
        predictions = runner.predictions(source.pairs())
        matches = (pair for pair, answer in predictions if _matches(wanted.predicted, answer.label))
        pairs = list(islice(matches, max_pairs))
        title = f"The first {len(pairs):,} pairs that are {wanted}"
    else:
        pairs = list(islice(source.pairs(), max_pairs))
        title = ""
        if len(pairs) < source.size:
            title = f"The first {len(pairs):,} of {source.size:,} pairs"
    explanations = [
        replace(explanation, row=pair.row or None, gold_label=pair.gold_label)
        for pair, explanation in zip(pairs, runner.explanations(pairs), strict=True)
    ]
    return Selection(title, explanations)


def _most_confident(
    runner: Runner, source: PairSource, max_pairs: int, wanted: LabelFilter
) -> tuple[str, list[InputPair]]:
    """Return a title, and the model's most confident pairs among those that `wanted` allows."""
    errors_only, match_count = not all(wanted), 0

    def matches() -> Iterator[tuple[float, InputPair]]:
        nonlocal match_count
        for pair, answer in runner.with_progress(source.labelled(), source.labelled_size):
            gold = str(pair.gold_label)
            is_wanted = _matches(wanted.gold, gold) and _matches(wanted.predicted, answer.label)
            if is_wanted and not (errors_only and _matches(gold, answer.label)):
                match_count += 1
                yield answer.probabilities[answer.label], pair

    pairs = [pair for _, pair in heapq.nlargest(max_pairs, matches(), key=lambda match: match[0])]
    kind = str(wanted)
    if errors_only:
        kind = f"errors with {wanted}" if any(wanted) else "errors"
    title = f"{match_count:,} of {source.labelled_size:,} labelled pairs are {kind}"
    if pairs:
        title += f". The {len(pairs):,} most confident"
    return title, pairs


def _matches(wanted: str | None, label: str) -> bool:
    """Return whether `label` is `wanted`. Non-entailment matches neutral and contradiction."""
    return wanted is None or collapse_label(wanted, [label]) == collapse_label(label, [wanted])
