"""Pairs whose passages have much in common, and whose label only a teacher can give."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from nli.text.syntax.tree import Parse

Pair = tuple[str, str]
Word = tuple[tuple[str, str], str]  # its part of speech and form, and its spelling
WORD = re.compile(r"[^\W\d_]+")
CANDIDATES = 20  # other hypotheses that are looked at for a premise
SWAPPED = {"NOUN", "PROPN", "ADJ", "VERB", "ADV", "NUM"}
NEIGHBOURS, MOST_WORDS = 10, 5000  # of one part of speech and form
SHORT = 14  # words. The teacher reads a sentence twice.
TRIES = 5  # for each pair that is asked for


def borrowed(pairs: Sequence[Pair], count: int, seed: int) -> list[Pair]:
    """A premise, with another premise's hypothesis that shares its rarer words."""
    rng, users = Random(seed), defaultdict(list)
    words = [list(dict.fromkeys(WORD.findall(hypothesis.lower()))) for _, hypothesis in pairs]
    for k, own in enumerate(words):
        for word in own:
            users[word].append(k)
    rarity = {word: math.log(1 + len(pairs) / len(found)) for word, found in users.items()}

    def draw() -> Pair | None:
        premise = rng.choice(pairs)[0]
        has = dict.fromkeys(word for word in WORD.findall(premise.lower()) if word in users)
        keys = (
            rng.choices(list(has), [rarity[word] ** 2 for word in has], k=CANDIDATES) if has else []
        )
        others = [k for word in keys if pairs[k := rng.choice(users[word])][0] != premise]

        def overlap(k: int) -> float:
            return sum(rarity[x] for x in words[k] if x in has) / sum(rarity[x] for x in words[k])

        return (premise, pairs[max(others, key=overlap)][1]) if others else None

    return _distinct(draw, count)


class Rewording:
    """Changes a word for a near one of the same form."""

    def __init__(
        self,
        sentences: Sequence[tuple[str, Parse]],
        vectors: Callable[[list[str]], tuple[np.ndarray, np.ndarray]],
    ) -> None:
        """`vectors` gives some words' vectors, and whether each is known."""
        self.words = {text: list(_swappable(parse)) for text, parse in sentences}
        self.uses = defaultdict(list)
        for text, parse in sentences:
            for key in self.words[text] if len(parse.word) <= SHORT else ():
                self.uses[key].append(text)
        counts = Counter({key: len(texts) for key, texts in self.uses.items()})
        self.near = dict(_neighbours(counts, vectors))

    def sentences(self, count: int, seed: int) -> list[Pair]:
        """A sentence, and the same with one word changed."""
        rng, keys = Random(seed), list(self.near)
        weights = list(accumulate(len(self.uses[key]) ** 0.5 for key in keys))

        def draw() -> Pair | None:
            [key] = rng.choices(keys, cum_weights=weights)
            text = rng.choice(self.uses[key])
            changed = _replace(text, key[1], rng.choice(self.near[key]))
            return None if changed == text else rng.choice([(text, changed), (changed, text)])

        return _distinct(draw, count) if keys else []

    def pairs(self, pairs: Sequence[Pair], count: int, seed: int) -> list[Pair]:
        """A real pair, with one or two words of its hypothesis changed."""
        rng = Random(seed)

        def draw() -> Pair | None:
            premise, hypothesis = pair = rng.choice(pairs)
            keys = [key for key in self.words.get(hypothesis, ()) if key in self.near]
            for key in rng.sample(keys, min(rng.randint(1, 2), len(keys))):
                hypothesis = _replace(hypothesis, key[1], rng.choice(self.near[key]))
            return None if hypothesis == pair[1] else (premise, hypothesis)

        return _distinct(draw, count)


def _swappable(parse: Parse) -> Iterator[Word]:
    for word, pos, form in zip(parse.word, parse.pos, parse.features, strict=True):
        if pos in SWAPPED and word.isalpha():
            yield (pos, form), word if pos == "PROPN" else word.lower()


def _neighbours(
    counts: Counter[Word],
    vectors: Callable[[list[str]], tuple[np.ndarray, np.ndarray]],
) -> Iterator[tuple[Word, list[str]]]:
    groups = defaultdict(list)
    for (form, word), _ in counts.most_common():
        groups[form].append(word)
    for form, words in groups.items():
        matrix, known = vectors(words[:MOST_WORDS])
        words, matrix = [words[k] for k in np.flatnonzero(known)], matrix[known]
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-9
        for word, cosines in zip(words, matrix @ matrix.T, strict=True):
            order = np.argsort(-cosines.round(4), kind="stable")[: NEIGHBOURS + 1]
            if others := [words[k] for k in order if words[k].lower() != word.lower()]:
                yield (form, word), others


def _replace(text: str, old: str, new: str) -> str:
    def fitted(match: re.Match[str]) -> str:
        word = new[0].upper() + new[1:] if match[2][0].isupper() else new
        return f"{match[1]}{'n' * (new[0].lower() in 'aeiou')} {word}" if match[1] else word

    return re.sub(rf"\b(?:(a)n? )?({re.escape(old)})\b", fitted, text, count=1, flags=re.IGNORECASE)


def _distinct(draw: Callable[[], Pair | None], count: int) -> list[Pair]:
    found: dict[Pair, None] = {}
    for _ in range(TRIES * count):
        if len(found) < count and (pair := draw()):
            found[pair] = None
    return list(found)
