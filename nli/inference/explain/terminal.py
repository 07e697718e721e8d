"""Explanations in the terminal. Users' text goes in as `Text`, so it is never read as markup."""

from collections import defaultdict

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from nli.inference.explain.explanation import Explanation, Passage, Selection

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
STROKES = " │││─┘┐┤─└┌├─┴┬┼"  # by the sum of their directions
NOTABLE = 0.3  # of the largest push


def render_text(selection: Selection, for_terminal: bool) -> str:
    console = Console() if for_terminal else Console(color_system=None, width=100)
    with console.capture() as capture:
        if selection.title:
            console.print(Text(f"{selection.title}\n", "bold"))
        for explanation in selection.explanations:
            console.print(_verdict(explanation))
            console.print(Text(f"The alignment is that of {explanation.alignment_of}.", "dim"))
            for name, passage, other in explanation.sides:
                console.print(Text.assemble((f"\n{name.title()}: ", "bold"), shown(passage.text)))
                console.print(_table(passage, other, explanation.largest_push))
            console.print()
    return capture.get()


def shown(text: str, style: str = "") -> Text:
    """With control characters spelt out, so that none reaches the terminal."""
    return Text("".join(x if x.isprintable() else repr(x)[1:-1] for x in text), style)


def _verdict(explanation: Explanation) -> Text:
    shares = ", ".join(f"{label} {p:.1%}" for label, p in explanation.probabilities.items())
    fault = explanation.translation.get("fault")
    place = f"Row {explanation.row}" if explanation.row else ""
    if explanation.pair_id:
        place += f" (id {explanation.pair_id})"
    return Text.assemble(
        shown(f"{place}: " if place else ""),
        shown(explanation.label, "bold"),
        shown(f" ({shares})"),
        shown(f"; the gold label is {explanation.gold_label}" * bool(explanation.gold_label)),
        f"; the translation's fault: {fault}" * bool(fault),
        "; the pair does not look like English" if explanation.not_english else "",
    )


def _table(passage: Passage, other: Passage, largest: float) -> Table:
    labels = list(passage.triplets[0].push)
    table = Table(
        Column("", no_wrap=True),
        *(Column(title, overflow="fold") for title in ("word", "relation", "aligned with")),
        *(Column(shown(label), justify="right", no_wrap=True) for label in labels),
        box=None,
        pad_edge=False,
        collapse_padding=True,
    )
    for strokes, triplet in zip(tree_strokes(passage), passage.triplets, strict=True):
        partner = int(np.argmax(triplet.alignment))
        pushes = [
            Text(f"{p:+.2f}", "dim" if abs(p) < NOTABLE * largest else "green" if p > 0 else "red")
            for p in triplet.push.values()
        ]
        aligned = f"{triplet.alignment[partner]:4.0%} {other.triplets[partner].dependent}"
        texts = map(shown, (triplet.dependent, triplet.relation, aligned))
        table.add_row(Text(strokes, "blue"), *texts, *pushes)
    return table


def tree_strokes(passage: Passage) -> list[str]:
    """A line for each word. A head's dependents share one upright, and arrows point at them."""
    count = len(passage.triplets)
    dependents: dict[int | None, list[int]] = defaultdict(list)
    for word, triplet in enumerate(passage.triplets):
        dependents[triplet.head].append(word)
    top_down = list(dependents[None])
    for word in top_down:
        top_down += dependents[word]

    cells, used = np.zeros((count, count), int), np.zeros(count, int)  # columns from the right
    for head in filter(dependents.get, reversed(top_down)):
        linked = [head, *dependents[head]]
        top, bottom = min(linked), max(linked)
        column = used[top : bottom + 1].max()
        used[top : bottom + 1] = column + 1
        cells[top:bottom, column] |= DOWN
        cells[top + 1 : bottom + 1, column] |= UP
        cells[linked, : column + 1] |= RIGHT
        cells[linked, :column] |= LEFT
    return [
        "".join(STROKES[cell] for cell in row[::-1]) + ("●" if triplet.head is None else "▸")
        for row, triplet in zip(cells[:, : used.max()], passage.triplets, strict=True)
    ]
