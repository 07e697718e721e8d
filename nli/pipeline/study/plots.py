"""Draw the two plots of a study's report as SVG: learning curves, and accuracy against cost."""

import io
from collections.abc import Iterator
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nli.corpus.roles import comparison_splits, split_title
from nli.pipeline.study.results import VariantResults

MATPLOTLIB_SETTINGS = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.3,
    "svg.fonttype": "none",  # keep text as text, and do not draw it as outlines
    "svg.hashsalt": "rhd-nli",  # fix the SVG's ids, so that the same results give the same file
    "text.parse_math": False,  # a "$" in a variant's name does not start a formula
}


def draw_plots(results: dict[str, VariantResults]) -> dict[str, str]:
    """Return the SVG text of each plot by its name, given the `results` of each named variant."""
    with rc_context(MATPLOTLIB_SETTINGS):  # type: ignore[arg-type]
        return {"curves": _plot_learning_curves(results), "cost": _plot_cost(results)}


def _variant_styles() -> Iterator[dict[str, Any]]:
    """Yield a marker and a colour for each variant. They repeat after 30 variants."""
    markers = ("o", "s", "^")  # circle, square and triangle
    colours = [colormaps["tab10"](index) for index in range(10)]
    return cycle(
        {"marker": marker, "color": colour} for marker, colour in product(markers, colours)
    )


def _plot_learning_curves(results: dict[str, VariantResults]) -> str:
    """Plot training and dev accuracy by epoch, with a band for their range over the seeds."""
    figure = Figure((10, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for variant, style in zip(results.values(), _variant_styles(), strict=False):
        by_epoch = pd.concat(variant.learning_curves()).groupby("epoch")
        for axes, column in zip(panels, ("train_accuracy", "dev_accuracy"), strict=True):
            accuracy = by_epoch[column]
            low, mean, high = 100 * accuracy.min(), 100 * accuracy.mean(), 100 * accuracy.max()
            axes.plot(mean, markersize=4, **style)
            axes.fill_between(mean.index, low, high, color=style["color"], alpha=0.15, linewidth=0)
    for axes, title in zip(panels, ("train, during the epoch", "dev or holdout"), strict=True):
        axes.set(title=title, xlabel="epoch")
        axes.locator_params("x", integer=True)
    panels[0].set_ylabel("accuracy, %")
    return _to_svg_with_legend(figure, panels[0], list(results))


def _plot_cost(results: dict[str, VariantResults]) -> str:
    """Plot each variant's accuracy against its training time and against its parameter count."""
    figure = Figure((10, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    splits = next(iter(results.values())).splits
    split = comparison_splits(splits)[0]  # the test split, or the dev split if there is none
    for variant, style in zip(results.values(), _variant_styles(), strict=False):
        accuracy = 100 * np.array(variant.metric("evaluate", split, "accuracy"))
        minutes = np.mean(variant.metric("timing", "train_seconds")) / 60
        million_parameters = variant.metric("train", "parameters")[0] / 1e6
        for axes, cost in zip(panels, (minutes, million_parameters), strict=True):
            axes.plot(cost, accuracy.mean(), linestyle="", **style)
            axes.vlines(cost, accuracy.min(), accuracy.max(), style["color"])
    panels[0].set(
        xlabel="minutes of training", ylabel=f"{split_title(split, splits)} accuracy, %", xlim=0
    )
    panels[1].set(xlabel="parameters, in millions", xlim=0)
    return _to_svg_with_legend(figure, panels[0], list(results))


def _to_svg_with_legend(figure: Figure, axes: Axes, variant_names: list[str]) -> str:
    """Add a legend that names the lines of `axes`, and return the figure as SVG text."""
    figure.legend(axes.lines, variant_names, loc="outside right center", frameon=False)
    svg = io.StringIO()
    no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])  # None omits each field
    figure.savefig(svg, format="svg", metadata=no_metadata)
    return svg.getvalue()
