"""A report's plots, as SVG."""

import io
from itertools import cycle, product

import numpy as np
import pandas as pd
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nli.corpus.roles import judged_splits, titled
from nli.pipeline.study.results import Results

STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "rhd-nli",  # the same results give the same bytes
    "text.parse_math": False,
}


def draw_plots(results: dict[str, Results]) -> dict[str, str]:
    with rc_context(STYLE):  # type: ignore[arg-type]
        return {"curves": _curves(results), "cost": _cost(results)}


def _styles() -> cycle:
    colours = [colormaps["tab10"](k) for k in range(10)]
    return cycle({"marker": m, "color": c} for m, c in product("os^", colours))


def _curves(results: dict[str, Results]) -> str:
    figure = Figure((10, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for each, style in zip(results.values(), _styles(), strict=False):
        epochs = pd.concat(each.plot("learning")).groupby("epoch")
        for axes, column in zip(panels, ("train_accuracy", "dev_accuracy"), strict=True):
            low, mean, high = (100 * epochs[column].agg(how) for how in ("min", "mean", "max"))
            axes.plot(mean, markersize=4, **style)
            axes.fill_between(mean.index, low, high, color=style["color"], alpha=0.15, linewidth=0)
    for axes, title in zip(panels, ("train, during the epoch", "dev or holdout"), strict=True):
        axes.set(title=title, xlabel="epoch")
        axes.locator_params("x", integer=True)
    panels[0].set_ylabel("accuracy, %")
    return _svg(figure, panels[0], list(results))


def _cost(results: dict[str, Results]) -> str:
    figure = Figure((10, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    split = judged_splits(splits := next(iter(results.values())).splits)[0]
    for each, style in zip(results.values(), _styles(), strict=False):
        accuracy = 100 * np.array(each.metric("evaluate", split, "accuracy"))
        minutes = np.mean(each.metric("timing", "train_seconds")) / 60
        millions = each.metric("train", "parameters")[0] / 1e6
        for axes, cost in zip(panels, (minutes, millions), strict=True):
            axes.plot(cost, accuracy.mean(), linestyle="", **style)
            axes.vlines(cost, accuracy.min(), accuracy.max(), style["color"])
    panels[0].set(
        xlabel="minutes of training", ylabel=f"{titled(split, splits)} accuracy, %", xlim=0
    )
    panels[1].set(xlabel="parameters, in millions", xlim=0)
    return _svg(figure, panels[0], list(results))


def _svg(figure: Figure, axes: Axes, names: list[str]) -> str:
    figure.legend(axes.lines, names, loc="outside right center", frameon=False)
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return text.getvalue()
