"""Printing verifications as text. Users' text is handed to rich as `Text`, never as markup."""

import re
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from nli.inference.evidence import Evidence
from nli.inference.explain.terminal import printable
from nli.inference.verify.result import Claim, SentenceVerdict, Verification

STYLES = {"supported": "green", "contradicted": "red", "not_found": "yellow", "skipped": "dim"}


def render_text(claim: Claim, result: Verification, for_terminal: bool) -> str:
    """Return `claim` sentence by sentence with its `result`, in colour if it is `for_terminal`."""
    console = Console() if for_terminal else Console(color_system=None, width=100)
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for sentence in result.sentences:
        for row in _rows(claim, sentence):
            table.add_row(*row)
    style = "bold green" if result.label == "supported" else "bold red"
    headline = Text.assemble(
        printable(f"{claim.place}: ", "bold"), (result.label, style), f" ({result.summary()})"
    )
    with console.capture() as capture:
        console.print(headline, table, sep="\n")
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()) + "\n"


def _rows(claim: Claim, sentence: SentenceVerdict) -> Iterator[tuple[RenderableType, ...]]:
    style = STYLES[sentence.verdict]
    text = Text(style=style)
    for piece, is_doubted in sentence.pieces():
        text.append(_one_line(piece, "bold reverse" if is_doubted else ""))
    if sentence.support is None:
        yield Text(f"skipped {sentence.reason}", style), text
        return
    yield Text(f"{sentence.verdict.replace('_', ' '):12} {sentence.support:4.0%}", style), text
    if sentence.doubted:
        words = ", ".join(word.text for word in sentence.doubted)
        yield Text("  doubted", "dim"), _one_line(words)
    title = "  nearest" if sentence.verdict == "not_found" else "  evidence"
    for evidence in (each for each in sentence.evidence if each.decisive):
        place = printable(f"{_place(claim, evidence)}  ", "dim")
        yield Text(title, "dim"), Text.assemble(place, _one_line(evidence.text))
        title = ""


def _place(claim: Claim, evidence: Evidence) -> str:
    line = claim.sources[evidence.source].count("\n", 0, evidence.start) + 1
    if isinstance(evidence.source, str):
        return f"{evidence.source}:{line}"
    return (
        f"source {evidence.source + 1}, line {line}" if len(claim.sources) > 1 else f"line {line}"
    )


def _one_line(text: str, style: str = "") -> Text:
    """Join wrapped lines, without the marks that a Markdown quotation repeats on each."""
    return printable(re.sub(r"\s+(?:(?<=\n)>[> ]*)?", " ", text), style)
