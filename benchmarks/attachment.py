"""Attachment scores of spaCy's parser and the built-in one on a Universal Dependencies treebank.

Usage: python -m benchmarks.attachment en_ewt-ud-dev.conllu[.gz]

The parsers are given the treebank's words and sentences. UAS is the percentage of words with the
right head, and LAS of words with the right head and relation. Relations' subtypes are ignored.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

import typer
from spacy.tokens import Doc

from nli.core.download import DownloadSettings
from nli.text.syntax.builtin_parser import FINAL_MARKS, BuiltinParser
from nli.text.syntax.parsers import fetch_parser
from nli.text.syntax.spacy_parser import SpacyParser, native_parse
from nli.text.syntax.tree import Parse
from nli.text.syntax.universal import RENAMED, to_universal


def read_treebank(path: Path) -> Iterator[Parse]:
    """Yield each sentence of the CoNLL-U file at `path`, which may be gzipped."""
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
    """Return the UAS and the LAS.

    Args:
        gold: The treebank's trees.
        parsed: A parser's trees of the same sentences, which may lack the last word.
        punctuation: Whether punctuation marks count as words.
    """
    words = right_heads = right_arcs = 0
    for truth, guess in zip(gold, parsed, strict=True):
        for k in range(len(guess.word)):
            if punctuation or truth.pos[k] != "PUNCT":
                words += 1
                if truth.head[k] == guess.head[k]:
                    right_heads += 1
                    right_arcs += truth.relation[k].split(":")[0] == guess.relation[k].split(":")[0]
    return 100 * right_heads / words, 100 * right_arcs / words


def as_typed(words: list[str]) -> list[str]:
    """Return `words` in lower case, and without a final full stop or the like."""
    if len(words) > 1 and words[-1] in FINAL_MARKS:
        words = words[:-1]
    return [word.lower() for word in words]


def spacy_trees(parser: SpacyParser, sentences: list[list[str]]) -> list[Parse]:
    """Return the trees that `parser` gives `sentences` before they are converted."""
    docs = [
        Doc(parser.nlp.vocab, words, sent_starts=[k == 0 for k in range(len(words))])
        for words in sentences
    ]
    return list(map(native_parse, parser.nlp.pipe(docs)))


def measure(treebank: Path) -> dict[str, tuple[float, ...]]:
    """Return UAS and LAS on `treebank`, with and then without punctuation, for each kind of tree.

    "renamed" is spaCy's own trees with only their relations renamed, and "converted" is the trees
    that `parser.name=spacy` gives. "typed" means that the words went through `as_typed`.
    """
    gold = list(read_treebank(treebank))
    sentences = [tree.word for tree in gold]
    typed = list(map(as_typed, sentences))
    spacy_parser = SpacyParser(fetch_parser("spacy", DownloadSettings()).folder)
    builtin = BuiltinParser()
    native = spacy_trees(spacy_parser, sentences)
    versions = {
        "renamed": [
            parse._replace(relation=[RENAMED.get(name, name) for name in parse.relation])
            for parse in native
        ],
        "converted": list(map(to_universal, native)),
        "builtin": builtin.parse_sentences(sentences),
        "converted, typed": list(map(to_universal, spacy_trees(spacy_parser, typed))),
        "builtin, typed": builtin.parse_sentences(typed),
    }
    return {
        name: (*scores(gold, parsed, True), *scores(gold, parsed, False))
        for name, parsed in versions.items()
    }


def main(treebank: Path) -> None:
    """Print the scores on the CoNLL-U file `treebank`."""
    print(f"{'trees':17} UAS   LAS   and without punctuation")
    for name, values in measure(treebank).items():
        print(f"{name:17}", "  ".join(f"{value:.1f}" for value in values))


if __name__ == "__main__":
    typer.run(main)
