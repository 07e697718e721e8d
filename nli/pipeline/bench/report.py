"""A benchmark's figures as a table."""

from typing import Any

from rich.console import Console
from rich.table import Table


def print_report(result: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    console.print(
        f"{result['hardware']}. {result['model']} at width {result['hidden']}, on "
        f"{result['batches']} random batches of {result['batch_size']}, with "
        f"{result['triplet_pairs_per_pair']:.0f} triplet pairs in a pair."
    )
    table = Table("", "pairs/s", "peak MB", "multiply-adds/pair", "of matrix peak", box=None)
    for name in filter(result.get, ("train", "literal_train", "inference", "literal_inference")):
        row = result[name]
        cells = [f"{row['pairs_per_second']:,.1f}", f"{row['peak_megabytes']:,.0f}"]
        if work := row.get("multiply_adds_per_pair"):
            cells += [f"{work / 1e6:,.0f} million", f"{row['share_of_matrix_peak']:.0%}"]
        table.add_row(name.replace("_", " "), *cells)
    console.print(table)
    console.print(
        f"Matrix peak: {result['matrix_multiply_adds_per_second'] / 1e9:,.0f} billion "
        "multiply-adds a second."
    )
    for task in ("train", "inference") if "literal_train" in result else ():
        console.print(
            f"{task.capitalize()}: {result[f'{task}_speedup']:.1f} times the literal form's speed, "
            f"in {result[f'{task}_memory_ratio']:.0%} of its memory."
        )
