"""The evidence step: a statement meets a few choices of evidence, and the best of them decides.

`nli verify` takes each sentence of a claim through it, and `nli predict` each long premise.

A choice's *support* is the model's probability of entailment, corrected for what models overlook
and for their overconfidence. The corrections were fitted as docs/grounding.md describes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import exp, isnan, log
from typing import TYPE_CHECKING, NamedTuple

from nli.corpus.labels import ENTAILMENT, nli_label
from nli.errors import InputError
from nli.store.model import Model, softmax
from nli.text.encode_pairs import TextPair

if TYPE_CHECKING:
    from nli.text.documents.evidence import Choice, SourceIndex

MISSING_TERM_COST = 1.1  # What a key term that the evidence lacks takes from the log odds.
# The log odds rise by this weight times the evidence's coverage above the usual one.
COVERAGE_WEIGHT, USUAL_COVERAGE = 2.0, 0.75
TEMPERATURE = 2.5  # The log odds are then divided by this.
# With this much support, the best supported choice decides, whatever threshold the user has set.
SUPPORT_TO_DECIDE = 0.5
CLOSE_ENOUGH = 0.05  # An earlier, smaller choice wins if it scores within this of the best.
INDEX_BYTES = 256_000_000  # The memory for the indexes of sources that may be needed again.


@dataclass(frozen=True)
class Evidence:
    """A sentence of a source that a statement was judged against.

    Attributes:
        source: The source's name, or else its position among the sources, counted from 0.
        text: The sentence as it was given, which is `source_text[start:end]`.
        start: The offset of its first character.
        end: The offset just after its last character.
        decisive: Whether it is in the choice of evidence that gave the answer.
    """

    source: str | int
    text: str
    start: int
    end: int
    decisive: bool


class Case(NamedTuple):
    """A statement with its evidence, ready for a model.

    Attributes:
        choices: The choices of evidence.
        pairs: What the model reads for each choice.
        sentences: The source, text and offsets of every sentence in any choice, by its index.
    """

    choices: list["Choice"]
    pairs: list[TextPair]
    sentences: dict[int, tuple[int, str, int, int]]


class Outcome(NamedTuple):
    """What a model made of a case.

    Attributes:
        choice: The choice of evidence that decides.
        pair: What the model read for it.
        probabilities: The model's own probabilities for that pair.
        support: The highest support among the choices, or 0 if no label means entailment.
        evidence: The sentences of all the choices, in the sources' order.
    """

    choice: "Choice"
    pair: TextPair
    probabilities: list[float]
    support: float
    evidence: list[Evidence]


class Indexes:
    """Keeps the indexes that were last used, so that a source is not indexed for every claim."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], SourceIndex] = {}
        self._bytes = 0

    def of(self, sources: Sequence[str]) -> "SourceIndex":
        """Return the index of the texts in `sources`."""
        from nli.text.documents.evidence import SourceIndex  # Short pairs start faster without it.

        key = tuple(sources)
        index = self._kept.pop(key, None)
        if index is None:
            index = SourceIndex(key)
            self._bytes += index.size
        while self._kept and self._bytes > INDEX_BYTES:
            self._bytes -= self._kept.pop(next(iter(self._kept))).size
        self._kept[key] = index
        return index


def build_case(index: "SourceIndex", statement: str, place: str, context: str = "") -> Case:
    """Find the evidence for `statement`.

    Args:
        index: The sources.
        statement: The text that the model will read as its hypothesis.
        place: Where the statement came from, for error messages.
        context: An earlier sentence that says who or what the statement is about.
    """
    if not index.sentences:
        raise InputError(f"{place}: the source has markup but no words. Give it some text.")
    choices, sentences = index.find(statement, context), {}
    for number in sorted({number for choice in choices for number in choice.sentences}):
        source, start, end, *_ = index.sentences[number]
        sentences[number] = source, index.sources[source][start:end], start, end
    pairs = [TextPair(choice.premise, statement, place) for choice in choices]
    return Case(choices, pairs, sentences)


def judge(model: Model, cases: Sequence[Case]) -> list[Outcome]:
    """Run `model` on every choice of some `cases`, and say which choice decides each case.

    A choice that is too long for a classifier is passed over, unless it is the first.
    """
    if not cases:
        return []
    logits = model.logits([pair for case in cases for pair in case.pairs], skip_too_long=True)
    rows = iter(softmax(logits[:, model.output_order]).tolist())
    column, outcomes = label_column(model, ENTAILMENT), []
    for case in cases:
        read = {k: row for k, row in enumerate(islice(rows, len(case.pairs))) if not isnan(row[0])}
        if 0 not in read:
            model.logits(case.pairs[:1])  # This raises the model's own error.
        outcomes.append(_outcome(case, read, column))
    return outcomes


def _outcome(case: Case, read: dict[int, list[float]], entailment_column: int | None) -> Outcome:
    """The choice with most support decides. If none supports, the closest in wording does."""
    choices, support = case.choices, 0.0
    merits = {k: choices[k].coverage - len(choices[k].missing) for k in read}
    if entailment_column is not None:
        supports = {k: _support(row[entailment_column], choices[k]) for k, row in read.items()}
        if (support := max(supports.values())) >= SUPPORT_TO_DECIDE:
            merits = supports
    best = next(k for k in read if merits[k] >= max(merits.values()) - CLOSE_ENOUGH)
    evidence = [
        Evidence(*sentence, decisive=number in choices[best].sentences)
        for number, sentence in case.sentences.items()
    ]
    return Outcome(choices[best], case.pairs[best], read[best], support, evidence)


def _support(entailment: float, choice: "Choice") -> float:
    log_odds = log(max(entailment, 1e-6) / max(1 - entailment, 1e-6))
    log_odds += COVERAGE_WEIGHT * (choice.coverage - USUAL_COVERAGE)
    log_odds -= MISSING_TERM_COST * len(choice.missing)
    return 1 / (1 + exp(-log_odds / TEMPERATURE))


def label_column(model: Model, label: str) -> int | None:
    """Return the position among the model's labels of one that means the NLI `label`, if any."""
    meanings = list(map(nli_label, model.labels))
    return meanings.index(label) if label in meanings else None
