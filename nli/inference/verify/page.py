"""The report: one self-contained HTML page that shows claims beside their sources."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nli.core.hub.download import public_name
from nli.inference.explain.page import page_template
from nli.inference.verify.result import Claim, Verification

Verified = tuple[Claim, Verification]


def render_page(results: Iterable[Verified], model: str, threshold: float) -> str:
    """Return the HTML of the report. Claims with the same sources share one copy of them.

    Args:
        results: Each claim with its verification.
        model: The name of the model that verified them.
        threshold: The lowest support at which a sentence counted as supported.
    """
    by_sources = defaultdict(list)
    for claim, result in results:
        by_sources[tuple(claim.sources.items())].append((claim, result))
    labels = [result.label for group in by_sources.values() for _, result in group]
    return page_template("nli.inference.verify").render(
        sections=list(map(_section, by_sources.values())),
        claim_count=len(labels),
        unsupported_count=labels.count("unsupported"),
        model=public_name(model),
        threshold=threshold,
    )


def _section(group: Sequence[Verified]) -> dict[str, Any]:
    """Return what the template needs to show some claims and the sources that they share."""
    spans = defaultdict(set)
    for _, result in group:
        for evidence in (each for sentence in result.sentences for each in sentence.evidence):
            spans[evidence.source].add((evidence.start, evidence.end))
    sources = group[0][0].sources
    return {
        "claims": group,
        "numbers": {name: number for number, name in enumerate(sources)},
        "sources": {name: list(_pieces(text, spans[name])) for name, text in sources.items()},
    }


def _pieces(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, int | None]]:
    """Yield all of `text` in pieces. Each of the `spans` is a piece, and comes with its offset."""
    done = 0
    for start, end in sorted(spans):
        yield text[done:start], None
        yield text[start:end], start
        done = end
    yield text[done:], None
