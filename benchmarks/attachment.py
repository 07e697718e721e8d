"""Attachment scores of the spaCy parser on a UD treebank, before and after conversion.

Usage: python -m benchmarks.attachment en_ewt-ud-dev.conllu[.gz]

The parser is given the treebank's words and sentences. Relations are compared without subtypes.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

import typer
from spacy.tokens import Doc

from nli.core.download import DownloadSettings
from nli.text.syntax.parsers import fetch_parser
from nli.text.syntax.spacy_parser import SpacyParser
from nli.text.syntax.tree import Parse
from nli.text.syntax.universal import RENAMED, to_universal


def read_treebank(path: Path) -> Iterator[Parse]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    for block in content.decode().strip().split("\n\n"):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        yield Parse(
            sentence=[0] * len(rows),
            word=[row[1] for row in rows],
            head=[int(row[6]) - 1 for row in rows],
            relation=[row[7] for row in rows],
            pos=[row[3] for row in rows],
            features=[row[5] for row in rows],
        )


def scores(gold: list[Parse], parsed: list[Parse], punctuation: bool) -> tuple[float, float]:
    """The percentage of words with the right head, and with the right head and relation."""
    words = heads = labels = 0
    for truth, guess in zip(gold, parsed, strict=True):
        for i, pos in enumerate(truth.pos):
            if punctuation or pos != "PUNCT":
                attached = truth.head[i] == guess.head[i]
                named = truth.relation[i].split(":")[0] == guess.relation[i].split(":")[0]
                words, heads, labels = words + 1, heads + attached, labels + (attached and named)
    return 100 * heads / words, 100 * labels / words


def measure(treebank: Path) -> dict[str, tuple[float, ...]]:
    gold = list(read_treebank(treebank))
    model = fetch_parser("spacy", DownloadSettings())
    parser = SpacyParser(model.folder, model.identity["checksum"])
    docs = [
        Doc(parser.nlp.vocab, tree.word, sent_starts=[i == 0 for i in range(len(tree.word))])
        for tree in gold
    ]
    native = list(parser.native_parses(docs))
    versions = {
        "renamed": [p._replace(relation=[RENAMED.get(r, r) for r in p.relation]) for p in native],
        "converted": [to_universal(parse) for parse in native],
    }
    return {
        name: (*scores(gold, parsed, True), *scores(gold, parsed, False))
        for name, parsed in versions.items()
    }


def main(treebank: Path) -> None:
    print("trees       UAS   LAS   and without punctuation")
    for name, values in measure(treebank).items():
        print(f"{name:10}", "  ".join(f"{value:.1f}" for value in values))


if __name__ == "__main__":
    typer.run(main)
