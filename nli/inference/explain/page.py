"""Drawing explanations as one self-contained HTML page. All lengths are in pixels."""

from itertools import accumulate
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from rich.cells import cell_len

from nli.corpus.labels import NLI_LABELS
from nli.inference.explain.analysis import Analysis, Passage, Selection, Triplet
from nli.inference.explain.arc_layout import stack_arcs

# The width of a letter in the page's monospace fonts for words and for relations.
WORD_LETTER_WIDTH, RELATION_LETTER_WIDTH = 9.1, 6.1
LEVEL_HEIGHT = 19  # The distance between stacked arcs.
MIN_DRAWN_WEIGHT = 0.02  # Weaker attention weights are left out, which bounds the page's size.
CLASS_COLOURS = 6  # The number of colours that page.css has for the user's own labels.
LISTED_TRIPLETS = 5  # The number of strongest triplets that are listed for each pair.


class TreeLayout(NamedTuple):
    """A passage laid out from left to right, with its dependency arcs above the words.

    Attributes:
        passage: The passage to draw.
        centres: The x coordinate of the middle of each word.
        widths: The width of each word's box.
        arcs: Each arc's dependent, the x coordinates of its two ends, and its height.
        height: The height of the space for the arcs.
        width: The width of the whole passage.
    """

    passage: Passage
    centres: list[float]
    widths: list[float]
    arcs: list[dict[str, Any]]
    height: int
    width: float


def page_template(package: str) -> Template:
    """Return the template `page.html` of `package`. It escapes every value that it is given."""
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: round(value, 3) if isinstance(value, float) else value,
    )
    return templates.get_template("page.html")


def render_page(selection: Selection) -> str:
    """Return the HTML of a page that draws each explanation in `selection`."""
    figures = [_figure(explanation) for explanation in selection.explanations]
    return page_template("nli.inference.explain").render(title=selection.title, figures=figures)


def _figure(explanation: Analysis) -> dict[str, Any]:
    """Return what the template needs in order to draw one pair."""
    passages = {"premise": explanation.premise, "hypothesis": explanation.hypothesis}
    triplets: list[dict[str, Any]] = [
        {"id": f"{side[0]}{k}", "side": side, "name": passage.name(triplet), "push": triplet.push}
        for side, passage in passages.items()
        for k, triplet in enumerate(passage.triplets)
    ]
    ranked = sorted(triplets, key=lambda triplet: -abs(triplet["push"][explanation.label]))
    return {
        "explanation": explanation,
        "trees": [_tree_layout(passage) for passage in passages.values()],
        "weights": [list(map(_drawn_weights, passage.triplets)) for passage in passages.values()],
        "triplets": triplets,
        "strongest": ranked[:LISTED_TRIPLETS],
        "largest": explanation.largest_push or 1,
        "colours": {
            label: label if label in NLI_LABELS else f"class-{k % CLASS_COLOURS}"
            for k, label in enumerate(explanation.probabilities)
        },
    }


def _drawn_weights(triplet: Triplet) -> dict[int, float]:
    weights = enumerate(triplet.alignment)
    return {position: weight for position, weight in weights if weight >= MIN_DRAWN_WEIGHT}


def _tree_layout(passage: Passage) -> TreeLayout:
    widths = list(map(_box_width, passage.triplets))
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    stacked = stack_arcs(passage)
    height = LEVEL_HEIGHT * (max((arc.level for arc in stacked), default=0) + 1) + 14
    arcs = [
        {
            "dependent": dependent,
            # An arc leaves its head off centre, so that it clears the arrow that arrives there.
            "start": centres[head] + (7 if dependent > head else -7),
            "end": centres[dependent],
            "rise": LEVEL_HEIGHT * level,
        }
        for dependent, head, level in stacked
    ]
    return TreeLayout(passage, centres, widths, arcs, height, sum(widths))


def _box_width(triplet: Triplet) -> float:
    """A box is wide enough for the word and for the name of its relation, plus a margin."""
    word = WORD_LETTER_WIDTH * cell_len(triplet.dependent)
    relation = RELATION_LETTER_WIDTH * len(triplet.relation) + 4
    return max(word, relation, 30) + 14
