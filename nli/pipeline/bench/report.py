"""Prints the results of `nli bench` as a table for a person to read."""

from typing import Any

from rich.console import Console
from rich.table import Table


def print_report(result: dict[str, Any]) -> None:
    """Print the `result` of `nli.pipeline.bench.timing.benchmark`, which explains its keys."""
    console = Console(markup=False, highlight=False)
    console.print(
        f"Timed {result['model']} at width {result['hidden']} on {result['hardware']}, over "
        f"{result['batches']} random batches of {result['batch_size']} pairs. An average pair has "
        f"{result['triplet_pairs_per_pair']:.0f} combinations of a premise word and a hypothesis "
        "word."
    )
    table = Table("", "pairs/s", "peak MB", "multiply-adds/pair", "of matrix peak", box=None)
    for name in ("train", "literal_train", "inference", "literal_inference"):
        if name not in result:
            continue
        figures = result[name]
        cells = [f"{figures['pairs_per_second']:,.1f}", f"{figures['peak_megabytes']:,.0f}"]
        if multiply_adds := figures.get("multiply_adds_per_pair"):
            cells.append(f"{multiply_adds / 1e6:,.0f} million")
            cells.append(f"{figures['share_of_matrix_peak']:.0%}")
        table.add_row(name.replace("_", " "), *cells)
    console.print(table)
    console.print(
        "The matrix peak is this machine's speed on one large matrix product: "
        f"{result['matrix_multiply_adds_per_second'] / 1e9:,.0f} billion multiply-adds a second."
    )
    if "literal_train" in result:
        console.print("The literal form is the same model, written plainly with padded tensors.")
        for task in ("train", "inference"):
            console.print(
                f"{task.capitalize()}: {result[f'{task}_speedup']:.1f} times the literal form's "
                f"speed, in {result[f'{task}_memory_ratio']:.0%} of its memory."
            )
