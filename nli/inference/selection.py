"""Which of a file's pairs to explain."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nli.core.progress import progress_bar
from nli.corpus.labels import NLI_LABELS, SPELLINGS, fold, plain
from nli.errors import InputError
from nli.evaluation.faithfulness import faithfulness
from nli.inference.explain.explanation import Selection
from nli.inference.runner import Stream
from nli.inference.source import Pair, Source, named_values


class Wanted(NamedTuple):
    gold: str | None = None
    predicted: str | None = None

    def among(self, labels: Sequence[str], source: Source) -> "Wanted":
        """Spelt as the model spells them."""
        if self.gold and not source.labelled_size:
            raise InputError("These pairs have no labels. Leave out --gold.")
        known = SPELLINGS if NLI_LABELS.issuperset(labels) else {plain(x): x for x in labels}
        for label in filter(None, self):
            if label not in labels and plain(label) not in known:
                raise InputError(f"There is no label {label!r}. Use one of: {', '.join(labels)}.")
        return Wanted(*(x and (x if x in labels else known[plain(x)]) for x in self))


def select(stream: Stream, source: Source, most: int, wanted: Wanted) -> Selection:
    """The most confident errors if there are labels, and otherwise the first pairs.

    If both labels are asked for, the pairs need not be errors.
    """
    about = ", ".join(f"{x} {y}" for x, y in zip(("gold", "predicted"), wanted, strict=True) if y)
    if source.labelled_size:
        count, any_pair = 0, all(wanted)

        def matches() -> Iterator[tuple[float, Pair]]:
            nonlocal count
            for pair, found in stream.with_progress(source.labelled(), source.labelled_size):
                both = str(pair.gold_label), found.label
                if all(map(_fits, wanted, both)) and (any_pair or not _fits(*both)):
                    count += 1
                    yield found.probabilities[found.label], pair

        pairs = [pair for _, pair in heapq.nlargest(most, matches(), key=lambda match: match[0])]
        title = f"{count:,} of {source.labelled_size:,} labelled pairs are "
        title += about if any_pair else "errors" + f" with {about}" * bool(about)
        title += f". The {len(pairs):,} most confident" * bool(pairs)
    elif wanted.predicted:
        found = stream.predictions(source.pairs())
        pairs = list(islice((x for x, y in found if _fits(wanted.predicted, y.label)), most))
        title = f"The first {len(pairs):,} pairs that are {about}"
    else:
        pairs = list(islice(source.pairs(), most))
        title = f"The first {len(pairs):,} of {source.size:,} pairs" * (len(pairs) < source.size)
    explanations = []
    for pair, shown in zip(pairs, stream.explanations(pairs), strict=True):
        row = (pair.record and pair.record.row.number) or None
        explanations.append(replace(shown, row=row, gold_label=pair.gold_label))
    return Selection(title, explanations)


def _fits(wanted: str | None, label: str) -> bool:
    return wanted is None or fold(wanted, [label]) == fold(label, [wanted])


def measure_faithfulness(stream: Stream, source: Source, size: int, seed: int) -> dict[str, Any]:
    """On a seeded sample. The shortened texts are parsed again, like any others."""
    chosen = set(np.random.default_rng(seed).permutation(source.size)[:size])
    pairs = [pair for k, pair in enumerate(source.pairs()) if k in chosen]
    explained = progress_bar("Explaining", iterable=stream.explanations(pairs), total=len(pairs))
    highlights = [pair.record and named_values(pair.record).get("highlights") for pair in pairs]

    def probabilities(texts: Iterable[Sequence[str]]) -> list[dict[str, float]]:
        shortened = (Pair(p, h, "A shortened pair") for p, h in texts)
        return [found.probabilities for _, found in stream.predictions(shortened)]

    return faithfulness(list(explained), highlights, probabilities, seed)
