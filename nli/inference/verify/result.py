"""What verification takes and gives. All offsets count the characters of a text as it was given."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from nli.inference.evidence import Evidence

Verdict = Literal["supported", "contradicted", "not_found", "skipped"]


class Claim(NamedTuple):
    """A text to verify, which has been checked against the size limits.

    Attributes:
        text: The summary, answer or other text.
        sources: The text of each source, by its name or else by its position.
        place: Where the claim came from, such as "rows.csv, row 3".
    """

    text: str
    sources: Mapping[str | int, str]
    place: str


@dataclass(frozen=True)
class DoubtedWord:
    """A word of the claim whose vote went against it.

    Attributes:
        text: The word, which is `claim[start:end]`.
        start: The offset of its first character.
        end: The offset just after its last character.
    """

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class SentenceVerdict:
    """The verdict on one sentence of a claim.

    Attributes:
        text: The sentence, which is `claim[start:end]`.
        start: The offset of its first character.
        end: The offset just after its last character.
        verdict: "supported", "contradicted", "not_found", or "skipped" if it claims nothing.
        support: The probability that the sources support it, or None if it was skipped.
        evidence: The sentences that it was judged against, in the sources' order.
        doubted: If it is not supported, the words whose votes went most against it, the most
            doubted first. It is empty for a model that cannot say.
        reason: Why it was skipped: "heading", "question", "courtesy", "citation", "code" or
            "markup".
    """

    text: str
    start: int
    end: int
    verdict: Verdict
    support: float | None = None
    evidence: list[Evidence] = field(default_factory=list)
    doubted: list[DoubtedWord] = field(default_factory=list)
    reason: str | None = None

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """Yield all of `text` in pieces, each with whether it is a doubted word."""
        done = 0
        for word in sorted(self.doubted, key=lambda word: word.start):
            yield self.text[done : word.start - self.start], False
            yield word.text, True
            done = word.end - self.start
        yield self.text[done:], False


@dataclass(frozen=True)
class Verification:
    """The verdict on a whole claim.

    Attributes:
        label: "supported" if it has a sentence that was checked, and all such are supported.
            Otherwise "unsupported".
        support: The lowest support of any sentence, or 0 if all were skipped.
        sentences: Every sentence of the claim, in order.
    """

    label: Literal["supported", "unsupported"]
    support: float
    sentences: list[SentenceVerdict]

    def summary(self) -> str:
        """Return the count of each verdict, such as "3 supported, 1 not found"."""
        counts = Counter(sentence.verdict for sentence in self.sentences)
        if set(counts) == {"skipped"}:
            return "nothing to check: every sentence was skipped"
        return ", ".join(
            f"{counts[verdict]:,} {verdict.replace('_', ' ')}"
            for verdict in get_args(Verdict)
            if counts[verdict]
        )
