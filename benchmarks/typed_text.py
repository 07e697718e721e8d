"""How far a model's answers move when the same pairs are typed in another way.

Usage: python -m benchmarks.typed_text MULTINLI_DEV_FILE
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
import typer

import nli
from nli.corpus.pairs import clean_text, read_split
from nli.text.cleaning.normalize import normalize

Rewriting = Callable[[str, Random], str]
MINOR_WORDS = {"a", "an", "the", "and", "or", "of", "in", "on", "at", "to", "for", "by", "with"}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
BOLD_LETTERS = {ord(letter): 0x1D41A + k for k, letter in enumerate(string.ascii_lowercase)}


def one_word(change: Callable[[str], str]) -> Rewriting:
    """A rewriting of one word of the text, which is chosen at random."""

    def rewrite(text: str, random: Random) -> str:
        if not (words := list(re.finditer(r"[A-Za-z]+(?:'[a-z]+)?", text))):
            return text
        word = random.choice(words)
        return text[: word.start()] + change(word[0]) + text[word.end() :]

    return rewrite


def whole(change: Callable[[str], str]) -> Rewriting:
    return lambda text, _: change(text)


def apostrophes(mark: str) -> Rewriting:
    return whole(lambda text: re.sub(r"(?<=\w)'(?=\w)", mark, text))


def quotation_marks(opening: str, closing: str) -> Rewriting:
    return whole(lambda text: re.sub(r'(?<!\S)"', opening, text).replace('"', closing))


def headline(text: str) -> str:
    words = enumerate(text.split())
    return " ".join(x if k and x in MINOR_WORDS else x[0].upper() + x[1:] for k, x in words)


REWRITINGS: dict[str, Rewriting] = {
    "capitals": whole(str.upper),
    "Title Case": whole(str.title),
    "headline case": whole(headline),
    "lower case": whole(str.lower),
    "one word in capitals": one_word(str.upper),
    "curly apostrophes": apostrophes("\u2019"),
    "acute accents as apostrophes": apostrophes("\u00b4"),
    "backticks as apostrophes": apostrophes("`"),
    "modifier apostrophes": apostrophes("\u02bc"),
    "escaped apostrophes": apostrophes("\\'"),
    "apostrophes as HTML entities": apostrophes("&#39;"),
    "apostrophes in the wrong encoding": apostrophes("\u00e2\u20ac\u2122"),
    "curly quotation marks": quotation_marks("\u201c", "\u201d"),
    "guillemets": quotation_marks("\u00ab", "\u00bb"),
    "typographic hyphens": whole(lambda x: x.replace("-", "\u2011")),
    "ligatures": whole(lambda x: x.replace("fi", "\ufb01").replace("fl", "\ufb02")),
    "full-width forms": whole(lambda x: x.translate(FULL_WIDTH)),
    "mathematical letters": one_word(lambda x: x.translate(BOLD_LETTERS)),
    "a final NUL": whole("{}\0".format),
    "a control character": one_word(lambda x: f"{x[:1]}\x07{x[1:]}"),
    "a terminal's colours": one_word("\x1b[1;31m{}\x1b[0m".format),
    "bold": one_word("**{}**".format),
    "italics": one_word("*{}*".format),
    "underscores": one_word("_{}_".format),
    "all in bold": whole("**{}**".format),
    "code marks": one_word("`{}`".format),
    "a link": one_word("[{}](https://example.org/a_b)".format),
    "HTML tags": one_word("<b>{}</b>".format),
    "a dash as bullet": whole("- {}".format),
    "a star as bullet": whole("* {}".format),
    "a round bullet": whole("\u2022 {}".format),
    "a numbered item": whole("1. {}".format),
    "a heading": whole("## {}".format),
    "a block quotation": whole("> {}".format),
}


def rewritten(pairs: Sequence[tuple[str, str]], name: str, seed: int) -> list[tuple[str, str]]:
    """The pairs with both passages rewritten in the way that has this name."""
    rewrite, random = REWRITINGS[name], Random(seed)
    return [
        (rewrite(premise, random), rewrite(hypothesis, random)) for premise, hypothesis in pairs
    ]


def effects(
    predictor: nli.Predictor, pairs: pa.Table, seed: int
) -> Iterator[tuple[str, float, float]]:
    """For each rewriting: its name, the share of answers that change, and the change in accuracy.

    Pairs that have the same normal form are the same to our models, so each is predicted once.
    """
    columns, known = pairs.to_pydict(), dict[tuple[str, ...], str]()
    plain = list(zip(columns["premise"], columns["hypothesis"], strict=True))

    def answers(given: Sequence[tuple[str, str]]) -> np.ndarray:
        keys = [tuple(normalize(clean_text(text)) for text in pair) for pair in given]
        new = {key: pair for key, pair in zip(keys, given, strict=True) if key not in known}
        labels = (prediction.label for prediction in predictor.predict(list(new.values())))
        known.update(zip(new, labels, strict=True))
        return np.array([known[key] for key in keys])

    before, gold = answers(plain), np.array(columns["label"])
    for name in REWRITINGS:
        after = answers(rewritten(plain, name, seed))
        yield name, np.mean(after != before), np.mean(after == gold) - np.mean(before == gold)


def main(file: Path, model: str = "ready", seed: int = 0) -> None:
    predictor = nli.Predictor.load(model, language="en")
    for name, changed, gain in effects(predictor, read_split(file).pairs, seed):
        print(f"{name:36}{changed:7.2%} changed {100 * gain:+6.2f} points", flush=True)


if __name__ == "__main__":
    typer.run(main)
