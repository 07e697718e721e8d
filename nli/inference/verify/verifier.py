"""Giving each sentence of a claim its evidence, its verdict and its doubted words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from nli.core.pool import in_order
from nli.core.progress import progress_bar
from nli.corpus.labels import CONTRADICTION, ENTAILMENT
from nli.errors import InputError
from nli.inference.evidence import Case, Outcome, build_case, judge, label_column
from nli.inference.runner import Runner
from nli.inference.verify.doubts import doubted_spans
from nli.inference.verify.result import Claim, DoubtedWord, SentenceVerdict, Verdict, Verification
from nli.inference.verify.settings import THRESHOLD
from nli.store.model import Model
from nli.text.cleaning.replacement import Span
from nli.text.documents.statements import Statement, split_statements
from nli.text.documents.wording import wording_origins

SENTENCES_AT_ONCE = 64
# Models call unrelated sentences contradictory, so the evidence must match this much of one.
COVERAGE_TO_CONTRADICT = 0.5


class _Sentence(NamedTuple):
    """A sentence on its way through the model. One that is skipped has no case."""

    claim: Claim
    statement: Statement
    case: Case | None
    is_last: bool


class _Answer(NamedTuple):
    """A worker's answer for one sentence. `doubted` has offsets into the model's hypothesis."""

    verdict: Verdict
    outcome: Outcome
    doubted: list[Span]


def check_verifiable(model: Model, threshold: float = THRESHOLD) -> None:
    """Refuse a `model` that cannot say what follows, or a `threshold` that is no probability."""
    if label_column(model, ENTAILMENT) is None:
        raise InputError(
            f"{model.name} has the labels {', '.join(model.labels)}, and verifying needs one that "
            f"means entailment. Say which, as in --label-map {model.labels[0]}=entailment."
        )
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold is {threshold}. Give a probability above 0, such as 0.5.")


class Verifier:
    """Verifies any number of claims with a loaded model, a few sentences at a time.

    This process indexes the sources and finds the evidence. Any workers only run the model.

    Args:
        runner: The loaded model, with its number of workers and the indexes that it has made.
        threshold: The lowest support at which a sentence counts as supported.
    """

    def __init__(self, runner: Runner, threshold: float = THRESHOLD) -> None:
        check_verifiable(runner.model, threshold)
        self.model, self.workers, self.indexes = runner.model, runner.workers, runner.indexes
        self.threshold = threshold

    def verify(
        self, claims: Iterable[Claim], total: int | None = None
    ) -> Iterator[tuple[Claim, Verification]]:
        """Yield each of `claims` with its verification. Given their `total`, show the progress."""
        results = self._results(claims)
        return iter(progress_bar("Verifying", iterable=results, total=total)) if total else results

    def _results(self, claims: Iterable[Claim]) -> Iterator[tuple[Claim, Verification]]:
        verdicts = []
        for part, answers in in_order(self._answer, self._parts(claims), self.workers):
            for sentence in part:
                verdicts.append(_verdict_on(sentence, answers.pop(0) if sentence.case else None))
                if sentence.is_last:
                    yield sentence.claim, self._combined(verdicts)
                    verdicts = []

    def _combined(self, verdicts: list[SentenceVerdict]) -> Verification:
        """A claim is as well supported as its weakest sentence."""
        support = min((each.support for each in verdicts if each.support is not None), default=0.0)
        is_supported = support >= self.threshold
        return Verification("supported" if is_supported else "unsupported", support, verdicts)

    def _parts(self, claims: Iterable[Claim]) -> Iterator[tuple[Sequence[_Sentence], list[Case]]]:
        """Yield (context, payload) for each part. Only the payload is sent to a worker."""
        sentences = (sentence for claim in claims for sentence in self._sentences(claim))
        for part in batched(sentences, SENTENCES_AT_ONCE):
            yield part, [sentence.case for sentence in part if sentence.case]

    def _sentences(self, claim: Claim) -> Iterator[_Sentence]:
        index = self.indexes.of(list(claim.sources.values()))
        statements = list(split_statements(claim.text))
        for statement in statements:
            case = None
            if not statement.skipped:
                hypothesis = statement.introduction + statement.wording
                case = build_case(index, hypothesis, claim.place, statement.context)
            yield _Sentence(claim, statement, case, statement is statements[-1])

    def _answer(self, cases: Sequence[Case]) -> list[_Answer]:
        answers = [_Answer(self._verdict(each), each, []) for each in judge(self.model, cases)]
        doubtful = [answer for answer in answers if answer.verdict != "supported"]
        if doubtful and self.model.is_explainable:
            spans = doubted_spans(self.model, [answer.outcome for answer in doubtful])
            for answer, own_spans in zip(doubtful, spans, strict=True):
                answer.doubted.extend(own_spans)
        return answers

    def _verdict(self, outcome: Outcome) -> Verdict:
        if outcome.support >= self.threshold:
            return "supported"
        contradicts = np.argmax(outcome.probabilities) == label_column(self.model, CONTRADICTION)
        is_related = outcome.choice.coverage >= COVERAGE_TO_CONTRADICT
        return "contradicted" if contradicts and is_related else "not_found"


def _verdict_on(sentence: _Sentence, answer: _Answer | None) -> SentenceVerdict:
    claim, statement, *_ = sentence
    start, end = statement.sentence[:2]
    text = claim.text[start:end]
    if answer is None:
        return SentenceVerdict(text, start, end, "skipped", reason=statement.skipped)
    verdict, outcome, spans = answer
    names = list(claim.sources)
    evidence = [replace(each, source=names[int(each.source)]) for each in outcome.evidence]
    doubted = list(_as_given(spans, claim.text, statement)) if spans else []
    return SentenceVerdict(text, start, end, verdict, outcome.support, evidence, doubted)


def _as_given(spans: list[Span], claim: str, statement: Statement) -> Iterator[DoubtedWord]:
    """Find words of the model's hypothesis in the claim. Those that we added are left out."""
    origins, shift = wording_origins(claim, statement.sentence), len(statement.introduction)
    done: list[Span] = []
    for first, last in spans:
        if first >= shift:
            start, end = origins[first - shift][0], origins[last - shift - 1][1]
            # Two of the model's words can come from one word that cleaning has changed.
            is_new = all(end <= other[0] or other[1] <= start for other in done)
            if is_new and any(map(str.isalnum, claim[start:end])):
                done.append((start, end))
                yield DoubtedWord(claim[start:end], start, end)
