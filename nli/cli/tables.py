"""Printing the results of `evaluate`, `compare` and `check` as tables for a person to read.

Users' text always goes through `printable`, so that it is never read as markup.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Column, Table

from nli.inference.explain.terminal import printable

Blocks = Iterator[RenderableType]  # Tables and lines of text, printed with gaps between them.
SCORE_TITLES = "Pairs", "Accuracy", "95% interval"
CLAIM_TITLES = {
    "balanced_accuracy": "Balanced accuracy",
    "roc_auc": "ROC AUC",
    "false_claims_passed": "False passed",
    "true_claims_flagged": "True flagged",
}
MAX_SHOWN_CHARACTERS = 300  # of a document on which models differ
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
        if "pairs" in result
    ]
    if summary:
        yield _table(["File", *SCORE_TITLES, "Calibration error"], summary)
    for name, result in results.items():
        if "pairs" in result:
            confusion, f1 = result["confusion"], result["f1"]
            rows = [
                (gold, *map("{:,}".format, row.values()), f"{f1[gold]:.1%}" if gold in f1 else "")
                for gold, row in confusion.items()
            ]
            yield _table(["Gold \\ predicted", *confusion, "F1"], rows, name)
        else:
            yield _claim_table("File", {name: result})
            yield _threshold_note(result)
        yield from _group_tables(result)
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
    unit = "pairs" if "pairs" in result else "rows"
    has_scores = all(unit in figures for figures in models.values())

    def row(name: str, figures: dict[str, Any]) -> list[str]:
        cells = [name.partition("@")[0] if has_scores else name]
        if has_scores:
            cells += _score_cells(figures)[1:] if unit == "pairs" else _claim_cells(figures)[1:3]
        if "p" in figures:
            margin = "" if figures["margin"] is None else f" ± {100 * figures['margin']:.1f}"
            cells += [f"{100 * figures['difference']:+.1f}{margin}", f"{figures['p']:.2g}"]
        elif has_scores:  # This is the first model, which the others are tested against.
            cells += ["", ""]
        digits = 1 if figures[f"{unit}_a_second"] < 10 else 0
        return [
            *cells,
            f"{figures[f'{unit}_a_second']:,.{digits}f}",
            f"{figures['megabytes']:,.1f}",
        ]

    own_titles = SCORE_TITLES[1:] if unit == "pairs" else list(CLAIM_TITLES.values())[:2]
    score_titles = [*own_titles, "Gain", "p"] if has_scores else []
    titles = ["Model", *score_titles, f"{unit.title()} a second", "MB"]
    yield _table(titles, [row(name, figures) for name, figures in models.items()])
    for name, figures in models.items():
        yield from _group_tables(figures, name.partition("@")[0])
    yield f"They differ on {result['differing']:,} of {result[unit]:,} {unit}."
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


def _group_tables(result: dict[str, Any], caption: str = "") -> Blocks:
    """Lay out the scores for the values of each column that `--by` named."""
    for column, groups in result.get("by", {}).items():
        named = {value or "(empty)": score for value, score in groups.items()}
        if "mean_by" in result:
            yield _claim_table(column, named | {"(mean)": result["mean_by"][column]}, caption)
        else:
            rows = [(value, *_score_cells(score)) for value, score in named.items()]
            yield _table([column, *SCORE_TITLES], rows, caption)


def _claim_table(title: str, scores: dict[str, dict[str, Any]], caption: str = "") -> Table:
    titles = [title, "Rows", *CLAIM_TITLES.values(), "Gold evidence"]
    rows = [(name, *_claim_cells(score)) for name, score in scores.items()]
    width = len(titles) if any(row[-1] for row in rows) else -1
    return _table(titles[:width], [row[:width] for row in rows], caption)


def _claim_cells(score: dict[str, Any]) -> list[str]:
    fractions = map(score.get, [*CLAIM_TITLES, "evidence_recall"])
    rows = f"{score['rows']:,}" if "rows" in score else ""
    return [rows, *("" if value is None else f"{value:.1%}" for value in fractions)]


def _threshold_note(result: dict[str, Any]) -> str:
    return (
        f"A claim passes from {100 * result['threshold']:g}% support up. Raise --threshold to pass "
        "fewer false claims, or lower it to flag fewer true ones."
    )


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
    if "document" in pair:
        document = shorten(pair["document"], MAX_SHOWN_CHARACTERS)
        lines = [(title, document), ("claim", " ".join(pair["claim"].split()))]
    else:
        lines = [(title, pair["premise"]), ("hypothesis", pair["hypothesis"])]
    for name, text in [*lines, ("gold", pair["gold_label"]), *answers]:
        if text:
            table.add_row(printable(name), printable(text))
    return table
