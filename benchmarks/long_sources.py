"""The time and memory that `ready` needs to verify 20 sentences against sources of growing size.

    python -m benchmarks.long_sources PROSE

PROSE has JSON Lines with a `text` each, and a million words or more. It may be gzipped. The source
is its beginning, and the claim is sentences from all over the source. Everything runs on one core.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.interfaces import NLI, over_http, peak_megabytes, seconds, serving
from nli import Predictor
from nli.formats.rows import read_lines

SIZES = 500, 50_000, 500_000, 1_000_000  # words
CLAIM_SENTENCES = 20


def paragraphs(prose: Path, words: int) -> list[str]:
    """Return the first texts of `prose`, which together have at most this many `words`."""
    texts = []
    for line in read_lines(prose):
        text = json.loads(line)["text"]
        if (words := words - len(text.split())) < 0:
            break
        texts.append(text)
    return texts


def measure(texts: list[str], folder: Path) -> list[float]:
    """Return the figures of one row of the table for the source `texts`, written to `folder`."""
    source, cores = "\n\n".join(texts), [min(os.sched_getaffinity(0))]
    sentences = source.replace("\n\n", " ").split(". ")
    step = max(len(sentences) // CLAIM_SENTENCES, 1)
    claim = ". ".join(sentences[::step][:CLAIM_SENTENCES])
    (folder / "source.txt").write_text(source, "utf-8")
    (folder / "row.jsonl").write_text(json.dumps({"document": source, "claim": claim}))

    command = [*NLI, "verify", "--model", "ready", "-s", folder / "source.txt", "-c", claim]
    figures = [seconds(command, cores), peak_megabytes(command, cores)]
    model = Predictor.load("ready")
    for _ in "first", "second":
        began = time.perf_counter()
        model.verify(source, claim)
        figures.append(time.perf_counter() - began)
    with serving("ready", cores) as port:
        return [*figures, over_http(port, "/verify", folder / "row.jsonl", 1, 1)]


if __name__ == "__main__":
    print("| Words | Command, s | Its memory, MB | Python, s | Python again, s | HTTP, s |")
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            row = measure(paragraphs(Path(sys.argv[1]), size), Path(scratch))
            print(f"| {size:,} | {' | '.join(f'{figure:.3g}' for figure in row)} |", flush=True)
