"""The whole parse stage against a bare `nlp.pipe` of the same model and texts in one process.

Usage: python -m benchmarks.parse FOLDER
"""

import tempfile
import time
from pathlib import Path

import spacy
import typer

from benchmarks.scratch import run_stage, set_up
from nli.core.download import DownloadSettings
from nli.core.tables import read_splits
from nli.text.syntax.spacy_model import fetch_spacy_model
from nli.text.syntax.workers import distinct_texts


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        set_up(root, corpus)
        run_stage(root, "prepare")
        ours, _ = run_stage(root, "parse")
        texts = distinct_texts(read_splits(root / "data/pairs").values())["text"].to_pylist()

    start = time.perf_counter()
    nlp = spacy.load(fetch_spacy_model(DownloadSettings()), exclude=["lemmatizer", "ner", "senter"])
    words = sum(map(len, nlp.pipe(texts)))
    bare = time.perf_counter() - start
    print(f"{len(texts):,} texts, {words:,} words. Stage: {ours:.1f} s. nlp.pipe: {bare:.1f} s.")
    print(f"Speed-up: {bare / ours:.2f}")


if __name__ == "__main__":
    typer.run(main)
