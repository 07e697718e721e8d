"""Results as a person reads them. Users' text goes in as `Text`, so it is never read as markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Column, Table

from nli.inference.explain.terminal import shown

Lines = Iterator[RenderableType]
SCORE = "Pairs", "Accuracy", "95% interval"
TRAINED_ON_EDITS = {
    True: "This model was trained on such edits, so these scores flatter it.",
    False: "This model was not trained on such edits.",
    None: "This model does not say whether it was trained on such edits.",
}


def show(result: dict[str, Any], lines: Lines, as_json: bool) -> None:
    if as_json or not sys.stdout.isatty():
        print(json.dumps(result, indent=2))
    else:
        console = Console(highlight=False)
        for line in lines:
            console.print(line, "", sep="\n")


def scores(results: dict[str, dict[str, Any]]) -> Lines:
    rows = [(x, *_score(y), f"{y['calibration_error']:.1%}") for x, y in results.items()]
    yield _table(["File", *SCORE, "Calibration error"], rows)
    for name, result in results.items():
        counts, f1 = result["confusion"], result["f1"]
        cells = [
            (gold, *map("{:,}".format, row.values()), f"{f1[gold]:.1%}" if gold in f1 else "")
            for gold, row in counts.items()
        ]
        yield _table(["Gold \\ predicted", *counts, "F1"], cells, name)
        for column, groups in result.get("by", {}).items():
            yield _table(
                [column, *SCORE], [(x or "(empty)", *_score(y)) for x, y in groups.items()]
            )
        if unlabelled := result["unlabelled"]:
            yield f"{unlabelled:,} more rows have no label."
        if foreign := result.get("not_english"):
            yield f"{foreign:,} rows do not look like English."
        if faults := result.get("translation_faults"):
            yield "Faulty translations: " + ", ".join(f"{y:,} {x}" for x, y in faults.items())


def comparison(result: dict[str, Any]) -> Lines:
    def row(name: str, model: dict[str, Any]) -> list[str]:
        cells = [name.partition("@")[0], *_score(model)[1:]] if labelled else [name]
        if "p" in model:
            margin = "" if model["margin"] is None else f" ± {100 * model['margin']:.1f}"
            cells += [f"{100 * model['difference']:+.1f}{margin}", f"{model['p']:.2g}"]
        elif labelled:
            cells += ["", ""]
        return [*cells, f"{model['pairs_a_second']:,.0f}", f"{model['megabytes']:,.1f}"]

    models = result["models"]
    labelled = all("accuracy" in model for model in models.values())
    titles = ["Model", *[*SCORE[1:], "Gain", "p"] * labelled, "Pairs a second", "MB"]
    yield _table(titles, map(row, models, models.values()))
    yield f"They differ on {result['differing']:,} of {result['pairs']:,} pairs."
    for pair in result["examples"]:
        answers = [(name.partition("@")[0], pair[f"model {name}"]) for name in models]
        yield _pair(f"Row {pair['row']}", pair, answers)


def behaviour(result: dict[str, Any]) -> Lines:
    kinds = result["kinds"]
    yield _table(["Edit", *SCORE], [(kind, *_score(found)) for kind, found in kinds.items()])
    yield "Half of each kind's pairs are entailed. " + TRAINED_ON_EDITS[result["trained_on_edits"]]
    if unfit := result["no_sentence_fit"]:
        yield f"No sentence fit these: {', '.join(unfit)}."
    for kind, found in kinds.items():
        yield from (_pair(kind, pair, [("answer", pair["label"])]) for pair in found["failures"])


def _score(found: dict[str, Any]) -> tuple[str, str, str]:
    low, high = (100 * found[f"accuracy_{end}"] for end in ("low", "high"))
    return f"{found['pairs']:,}", f"{found['accuracy']:.1%}", f"{low:.1f} to {high:.1f}"


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> Table:
    first, *rest = map(shown, titles)
    columns = [
        Column(first, overflow="fold"),
        *(Column(x, justify="right", overflow="fold") for x in rest),
    ]
    table = Table(
        *columns, title=shown(title, "bold"), title_justify="left", box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(shown, row))
    return table


def _pair(title: str, pair: dict[str, Any], answers: list[tuple[str, str]]) -> Table:
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    lines = [
        (title, pair["premise"]),
        ("hypothesis", pair["hypothesis"]),
        ("gold", pair["gold_label"]),
    ]
    for line in filter(all, lines + answers):
        table.add_row(*map(shown, line))
    return table
