"""Printing the results of `evaluate`, `compare` and `check` as tables for a person to read.

Users' text always goes through `printable`, so that it is never read as markup.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Column, Table

from nli.inference.explain.terminal import printable

Blocks = Iterator[RenderableType]  # Tables and lines of text, printed with gaps between them.
SCORE_TITLES = "Pairs", "Accuracy", "95% interval"
TRAINED_ON_EDITS = {
    True: "This model was trained on such edits, so these scores flatter it.",
    False: "This model was not trained on such edits.",
    None: "This model does not say whether it was trained on such edits.",
}


def show(result: dict[str, Any], blocks: Blocks, as_json: bool) -> None:
    """Print `blocks` on a terminal. On a pipe, or if `as_json` is set, print `result` as JSON."""
    if as_json or not sys.stdout.isatty():
        print(json.dumps(result, indent=2))
    else:
        console = Console(highlight=False)
        for block in blocks:
            console.print(block, "", sep="\n")


def scores(results: dict[str, dict[str, Any]]) -> Blocks:
    """Lay out the `results` of `nli evaluate`, which has one for each file."""
    summary = [
        (name, *_score_cells(result), f"{result['calibration_error']:.1%}")
        for name, result in results.items()
    ]
    yield _table(["File", *SCORE_TITLES, "Calibration error"], summary)
    for name, result in results.items():
        confusion, f1 = result["confusion"], result["f1"]
        rows = [
            (gold, *map("{:,}".format, counts.values()), f"{f1[gold]:.1%}" if gold in f1 else "")
            for gold, counts in confusion.items()
        ]
        yield _table(["Gold \\ predicted", *confusion, "F1"], rows, name)
        for column, groups in result.get("by", {}).items():
            rows = [(value or "(empty)", *_score_cells(score)) for value, score in groups.items()]
            yield _table([column, *SCORE_TITLES], rows)
        if unlabelled := result["unlabelled"]:
            yield f"{unlabelled:,} more rows have no label."
        if foreign := result.get("not_english"):
            yield f"{foreign:,} rows do not look like English."
        if faults := result.get("translation_faults"):
            listed = ", ".join(f"{count:,} {fault}" for fault, count in faults.items())
            yield f"Faulty translations: {listed}"


def comparison(result: dict[str, Any]) -> Blocks:
    """Lay out the `result` of `nli compare`."""
    models = result["models"]
    has_scores = all("accuracy" in figures for figures in models.values())

    def row(name: str, figures: dict[str, Any]) -> list[str]:
        cells = [name.partition("@")[0], *_score_cells(figures)[1:]] if has_scores else [name]
        if "p" in figures:
            margin = "" if figures["margin"] is None else f" ± {100 * figures['margin']:.1f}"
            cells += [f"{100 * figures['difference']:+.1f}{margin}", f"{figures['p']:.2g}"]
        elif has_scores:  # This is the first model, which the others are tested against.
            cells += ["", ""]
        return [*cells, f"{figures['pairs_a_second']:,.0f}", f"{figures['megabytes']:,.1f}"]

    score_titles = [*SCORE_TITLES[1:], "Gain", "p"] if has_scores else []
    titles = ["Model", *score_titles, "Pairs a second", "MB"]
    yield _table(titles, [row(name, figures) for name, figures in models.items()])
    yield f"They differ on {result['differing']:,} of {result['pairs']:,} pairs."
    for pair in result["examples"]:
        answers = [(name.partition("@")[0], pair[f"model {name}"]) for name in models]
        yield _pair_block(f"Row {pair['row']}", pair, answers)


def behaviour(result: dict[str, Any]) -> Blocks:
    """Lay out the `result` of `nli check`."""
    kinds = result["kinds"]
    rows = [(kind, *_score_cells(score)) for kind, score in kinds.items()]
    yield _table(["Edit", *SCORE_TITLES], rows)
    yield "Half of each kind's pairs are entailed. " + TRAINED_ON_EDITS[result["trained_on_edits"]]
    if unused_kinds := result["no_sentence_fit"]:
        yield f"No sentence fit these kinds of edit: {', '.join(unused_kinds)}."
    for kind, score in kinds.items():
        for pair in score["failures"]:
            yield _pair_block(kind, pair, [("answer", pair["label"])])


def _score_cells(score: dict[str, Any]) -> tuple[str, str, str]:
    low, high = 100 * score["accuracy_low"], 100 * score["accuracy_high"]
    return f"{score['pairs']:,}", f"{score['accuracy']:.1%}", f"{low:.1f} to {high:.1f}"


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> Table:
    first, *others = map(printable, titles)
    columns = [
        Column(first, overflow="fold"),
        *(Column(title, justify="right", overflow="fold") for title in others),
    ]
    table = Table(
        *columns, title=printable(caption, "bold"), title_justify="left", box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _pair_block(title: str, pair: dict[str, Any], answers: list[tuple[str, str]]) -> Table:
    """Lay out one pair, with its gold label if it has one, and some models' answers."""
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    lines = [
        (title, pair["premise"]),
        ("hypothesis", pair["hypothesis"]),
        ("gold", pair["gold_label"]),
    ]
    for name, text in lines + answers:
        if text:
            table.add_row(printable(name), printable(text))
    return table
