"""Measure how much a model's answers change when the same pairs are typed in another way.

A rewriting is one such way, for example all capitals, curly apostrophes or Markdown emphasis. None
of them changes the meaning, so ideally no answer changes.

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
from nli.corpus.cleaning import clean_text
from nli.corpus.pairs import read_split
from nli.text.cleaning.normalize import normalize

# A rewriting takes a text and a source of random choices, and returns the new text.
Rewriting = Callable[[str, Random], str]
# The words that a headline leaves in lower case.
MINOR_WORDS = {"a", "an", "the", "and", "or", "of", "in", "on", "at", "to", "for", "by", "with"}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
BOLD_LETTERS = {ord(letter): 0x1D41A + ord(letter) - ord("a") for letter in string.ascii_lowercase}


def one_word(change: Callable[[str], str]) -> Rewriting:
    """Return a rewriting that applies `change` to one word of the text, chosen at random."""

    def rewrite(text: str, random: Random) -> str:
        if not (words := list(re.finditer(r"[A-Za-z]+(?:'[a-z]+)?", text))):
            return text
        word = random.choice(words)
        return text[: word.start()] + change(word[0]) + text[word.end() :]

    return rewrite


def whole(change: Callable[[str], str]) -> Rewriting:
    """Return a rewriting that applies `change` to the whole text."""
    return lambda text, _: change(text)


def apostrophes(mark: str) -> Rewriting:
    """Return a rewriting that replaces each apostrophe inside a word with `mark`."""
    return whole(lambda text: re.sub(r"(?<=\w)'(?=\w)", mark, text))


def quotation_marks(opening: str, closing: str) -> Rewriting:
    """Return a rewriting that replaces straight quotation marks with `opening` and `closing`."""
    return whole(lambda text: re.sub(r'(?<!\S)"', opening, text).replace('"', closing))


def headline(text: str) -> str:
    """Capitalise each word of `text`, except for minor words that do not come first."""
    return " ".join(
        word if position > 0 and word in MINOR_WORDS else word[0].upper() + word[1:]
        for position, word in enumerate(text.split())
    )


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
    "typographic hyphens": whole(lambda text: text.replace("-", "\u2011")),
    "ligatures": whole(lambda text: text.replace("fi", "\ufb01").replace("fl", "\ufb02")),
    "full-width forms": whole(lambda text: text.translate(FULL_WIDTH)),
    "mathematical letters": one_word(lambda word: word.translate(BOLD_LETTERS)),
    "a final NUL": whole("{}\0".format),
    "a control character": one_word(lambda word: f"{word[:1]}\x07{word[1:]}"),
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
    """Return `pairs` with the rewriting `name` applied to both passages, seeded by `seed`."""
    rewrite, random = REWRITINGS[name], Random(seed)
    return [
        (rewrite(premise, random), rewrite(hypothesis, random)) for premise, hypothesis in pairs
    ]


def effects(
    predictor: nli.Predictor, pairs: pa.Table, seed: int
) -> Iterator[tuple[str, float, float]]:
    """Yield each rewriting's name, the fraction of answers it changes, and its gain in accuracy.

    Our models normalise their input, so pairs that are equal after that are predicted only once.

    Args:
        predictor: The model to measure.
        pairs: A table with the columns premise, hypothesis and label.
        seed: The seed for choosing which word to rewrite.
    """
    columns = pairs.to_pydict()
    known: dict[tuple[str, ...], str] = {}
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
    """Print the effect of each rewriting on a model's answers.

    Args:
        file: A file of labelled pairs.
        model: The model's name or folder.
        seed: The seed for choosing which word to rewrite.
    """
    predictor = nli.Predictor.load(model, language="en")
    for name, changed, gain in effects(predictor, read_split(file).pairs, seed):
        print(f"{name:36}{changed:7.2%} changed {100 * gain:+6.2f} points", flush=True)


if __name__ == "__main__":
    typer.run(main)
