"""Explanations as one self-contained HTML page. Lengths are in pixels."""

from itertools import accumulate
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from nli.corpus.labels import NLI_LABELS
from nli.inference.explain.arc_layout import stack_arcs
from nli.inference.explain.explanation import Explanation, Passage, Selection

WORD_LETTER, RELATION_LETTER = 9.1, 6.1  # in the page's monospace fonts
LEVEL = 19  # between stacked arcs
FAINTEST = 0.02  # weaker alignments are not drawn, which bounds the page's size
COLOURS = 6  # in page.css, for labels of the user's own
STRONGEST = 5  # triplets listed for a pair


class Tree(NamedTuple):
    """A passage laid out along the x axis."""

    passage: Passage
    centres: list[float]
    widths: list[float]
    arcs: list[dict[str, Any]]
    height: int
    width: float


def render_page(selection: Selection) -> str:
    templates = Environment(
        loader=PackageLoader("nli.inference.explain"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: round(value, 3) if isinstance(value, float) else value,
    )
    figures = [_figure(explanation) for explanation in selection.explanations]
    return templates.get_template("page.html").render(title=selection.title, figures=figures)


def _figure(explanation: Explanation) -> dict[str, Any]:
    sides = explanation.sides
    triplets: list[dict[str, Any]] = [
        {"id": f"{name[0]}{k}", "side": name, "name": passage.name(x), "push": x.push}
        for name, passage, _ in sides
        for k, x in enumerate(passage.triplets)
    ]
    weights = [
        [{j: w for j, w in enumerate(x.alignment) if w >= FAINTEST} for x in passage.triplets]
        for _, passage, _ in sides
    ]
    ranked = sorted(triplets, key=lambda x: -abs(x["push"][explanation.label]))
    return {
        "explanation": explanation,
        "trees": [_tree(passage) for _, passage, _ in sides],
        "weights": weights,
        "triplets": triplets,
        "strongest": ranked[:STRONGEST],
        "largest": explanation.largest_push or 1,
        "colours": {
            label: label if label in NLI_LABELS else f"class-{k % COLOURS}"
            for k, label in enumerate(explanation.probabilities)
        },
    }


def _tree(passage: Passage) -> Tree:
    widths = [
        max(WORD_LETTER * cell_len(x.dependent), RELATION_LETTER * len(x.relation) + 4, 30) + 14
        for x in passage.triplets
    ]
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    stacked = stack_arcs(passage)
    height = LEVEL * (max((arc.level for arc in stacked), default=0) + 1) + 14
    arcs = [
        {
            "dependent": dependent,
            "start": centres[head] + (7 if dependent > head else -7),
            "end": centres[dependent],
            "rise": LEVEL * level,
        }
        for dependent, head, level in stacked
    ]
    return Tree(passage, centres, widths, arcs, height, sum(widths))
