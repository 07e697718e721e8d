"""Printing explanations as text.

Users' text is always handed to rich as a `Text` object, so that it is never read as markup.
"""

from collections import defaultdict

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from nli.inference.explain.analysis import Analysis, Passage, Selection

# A tree is drawn with box-drawing characters. Each direction has a number, and a character is
# looked up by the sum of the directions in which its lines point.
UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
BOX_CHARACTERS = " │││─┘┐┤─└┌├─┴┬┼"
# A push is printed in colour if it is at least this fraction of the pair's largest push.
NOTABLE_FRACTION = 0.3


def render_text(selection: Selection, for_terminal: bool) -> str:
    """Return each explanation in `selection` as text, in colour if it is `for_terminal`."""
    console = Console() if for_terminal else Console(color_system=None, width=100)
    with console.capture() as capture:
        if selection.title:
            console.print(Text(f"{selection.title}\n", "bold"))
        for explanation in selection.explanations:
            console.print(_headline(explanation))
            console.print(Text(f"The alignment is that of {explanation.alignment_of}.", "dim"))
            for name, passage, other in explanation.sides:
                heading = (f"\n{name.title()}: ", "bold")
                console.print(Text.assemble(heading, printable(passage.text)))
                console.print(_word_table(passage, other, explanation.largest_push))
            console.print()
    return capture.get()


def printable(text: str, style: str = "") -> Text:
    """Return `text` in `style`, with its control characters escaped so that none takes effect."""
    return Text("".join(char if char.isprintable() else repr(char)[1:-1] for char in text), style)


def _headline(explanation: Analysis) -> Text:
    place = f"Row {explanation.row}" if explanation.row else ""
    if explanation.pair_id:
        place += f" (id {explanation.pair_id})"
    probabilities = explanation.probabilities.items()
    details = " (" + ", ".join(f"{label} {value:.1%}" for label, value in probabilities) + ")"
    if explanation.gold_label:
        details += f"; the gold label is {explanation.gold_label}"
    if fault := explanation.translation.get("fault"):
        details += f"; the translation's fault: {fault}"
    if explanation.not_english:
        details += "; the pair does not look like English"
    prefix = f"{place}: " if place else ""
    return Text.assemble(
        printable(prefix), printable(explanation.label, "bold"), printable(details)
    )


def _word_table(passage: Passage, other: Passage, largest_push: float) -> Table:
    labels = list(passage.triplets[0].push)
    table = Table(
        Column("", no_wrap=True),
        *(Column(title, overflow="fold") for title in ("word", "relation", "aligned with")),
        *(Column(printable(label), justify="right", no_wrap=True) for label in labels),
        box=None,
        pad_edge=False,
        collapse_padding=True,
    )
    for branches, triplet in zip(draw_tree(passage), passage.triplets, strict=True):
        partner = int(np.argmax(triplet.alignment))
        aligned = f"{triplet.alignment[partner]:4.0%} {other.triplets[partner].dependent}"
        texts = map(printable, (triplet.dependent, triplet.relation, aligned))
        pushes = [_push_cell(push, largest_push) for push in triplet.push.values()]
        table.add_row(Text(branches, "blue"), *texts, *pushes)
    return table


def _push_cell(push: float, largest_push: float) -> Text:
    if abs(push) < NOTABLE_FRACTION * largest_push:
        return Text(f"{push:+.2f}", "dim")
    return Text(f"{push:+.2f}", "green" if push > 0 else "red")


def draw_tree(passage: Passage) -> list[str]:
    """Draw the dependency tree of `passage`, with one line of text for each word.

    One vertical line joins a head to all of its dependents, and an arrow points at each of those.
    """
    count = len(passage.triplets)
    dependents: dict[int | None, list[int]] = defaultdict(list)
    for word, triplet in enumerate(passage.triplets):
        dependents[triplet.head].append(word)
    top_down = list(dependents[None])
    for word in top_down:
        top_down += dependents[word]

    # The grid has a row for each word. Its columns count from the right, where the words are.
    grid, columns_used = np.zeros((count, count), int), np.zeros(count, int)
    for head in filter(dependents.get, reversed(top_down)):
        linked = [head, *dependents[head]]
        top, bottom = min(linked), max(linked)
        column = columns_used[top : bottom + 1].max()
        columns_used[top : bottom + 1] = column + 1
        grid[top:bottom, column] |= DOWN
        grid[top + 1 : bottom + 1, column] |= UP
        grid[linked, : column + 1] |= RIGHT
        grid[linked, :column] |= LEFT
    return [
        "".join(BOX_CHARACTERS[cell] for cell in row[::-1]) + ("●" if triplet.head is None else "▸")
        for row, triplet in zip(grid[:, : columns_used.max()], passage.triplets, strict=True)
    ]
