"""Rebuild the built-in parser: parse text with spaCy, train on its trees, and export the graphs.

Usage: python -m nli.training.builtin.parser TEXT_FILES...

The parser reads the built-in vectors, so rebuild it whenever they are rebuilt.
"""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import typer

from nli.core.download import DownloadSettings
from nli.core.files import fingerprint, write_json
from nli.text.syntax.builtin_parser import BUILTIN_PARSER, RECORD, BuiltinParser, files_checksum
from nli.text.syntax.parsers import fetch_parser
from nli.text.syntax.tree import ROOT
from nli.text.vectors.compressed import builtin_checksum, builtin_vectors
from nli.training.builtin.command import run_command
from nli.training.builtin.export import quantize_network, write_graphs
from nli.training.builtin.fit import FitSettings, Lexicon, fit
from nli.training.builtin.texts import describe_inputs, parse_texts, read_texts, sample_texts
from nli.training.builtin.treebank import build_treebank, training_batches

HELD_OUT_TEXTS = 300  # at most, from each file
CALIBRATION_BATCHES = 8
CREDITS = [
    {
        "what": "The trees that it imitates: spaCy's en_core_web_lg 3.8.0",
        "credit": "Explosion",
        "licence": "MIT",
    },
    {
        "what": "The text that it was trained on: the inputs",
        "credit": "The authors of each corpus, whom docs/builtin.md lists",
        "licence": "That of each corpus",
    },
]


def agreement(parser: BuiltinParser, parses: pa.Table) -> dict[str, float]:
    """Return the percentage of words on which `parser` agrees with spaCy's `parses`.

    It is measured on the texts that are one sentence to spaCy, and with spaCy's words.
    """
    expected = [row for row in parses.to_pylist() if row["head"].count(ROOT) == 1]
    found = parser.parse_sentences([row["word"] for row in expected])
    compared = {
        "head": ["head"],
        "head_and_relation": ["head", "relation"],
        "pos": ["pos"],
        "pos_and_features": ["pos", "features"],
    }
    percentages = {}
    for name, fields in compared.items():
        matches = [
            all(row[field][k] == getattr(parse, field)[k] for field in fields)
            for row, parse in zip(expected, found, strict=True)
            for k in range(len(parse.word))
        ]
        percentages[name] = round(100 * sum(matches) / max(len(matches), 1), 1)
    return percentages


def rebuild(
    files: Annotated[list[Path], typer.Argument(help="Text or JSON Lines files to learn from.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")] = BUILTIN_PARSER,
    work: Annotated[
        Path, typer.Option(help="The folder that keeps spaCy's trees and the checkpoints.")
    ] = Path("data/work/builtin"),
    words_per_file: Annotated[
        int, typer.Option(min=1, help="The most words to take from each file.")
    ] = 1_000_000,
    steps: Annotated[int, typer.Option(min=1, help="The number of optimizer steps.")] = 3_000,
    seed: Annotated[int, typer.Option(help="The random seed.")] = 0,
) -> None:
    """Train a parser on spaCy's trees of the files. An interrupted run goes on where it stopped."""
    teacher = fetch_parser("spacy", DownloadSettings())
    samples = [sample_texts(read_texts(file), words_per_file, seed) for file in files]
    trees = [parse_texts(texts, teacher, work) for texts in samples]
    # A file's rows are in the order of a hash of their text, so the first ones are a fair sample.
    held_out = pa.concat_tables(part[: min(HELD_OUT_TEXTS, len(part) // 10)] for part in trees)
    treebank = build_treebank(
        [part.filter(~pc.field("text_id").isin(held_out["text_id"])) for part in trees]
    )
    lexicon = Lexicon(treebank.vocabulary, builtin_vectors())

    settings = FitSettings(steps, seed)
    recipe = {
        "command": "python -m nli.training.builtin.parser",
        "settings": asdict(settings),
        "vectors": builtin_checksum(),
        "teacher": teacher.identity,
        "sample": {"words_per_file": words_per_file, "seed": seed},
        "inputs": describe_inputs(files),
    }
    network = fit(treebank, lexicon, settings, work / f"{fingerprint(recipe)}.pt")
    batches = islice(training_batches(treebank, seed), CALIBRATION_BATCHES)
    write_graphs(quantize_network(network, lexicon, batches), lexicon, out)

    labels = {"relations": treebank.relations, "tags": treebank.tags}
    checksum = files_checksum(out, **labels)
    write_json(out / RECORD, labels)  # The parser needs these before it can be scored.
    results = {
        "words_of_text": len(treebank.word),
        "held_out_agreement": agreement(BuiltinParser(out), held_out),
    }
    record = {"checksum": checksum, **recipe, "results": results, "credits": CREDITS, **labels}
    write_json(out / RECORD, record)
    print(results)


if __name__ == "__main__":
    run_command(rebuild)
