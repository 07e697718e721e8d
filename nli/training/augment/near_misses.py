"""Generate near misses: new pairs whose premise and hypothesis share many words.

Such pairs are hard for a model that relies on word overlap. No rule can tell their labels, so they
are labelled later by the teacher, a pretrained NLI classifier. There are three kinds, made by
`borrow_hypotheses` and by the two methods of `WordSubstituter`.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from nli.text.syntax.tree import Parse

TextPair = tuple[str, str]  # a premise and a hypothesis
# A function that takes some words, and returns their vectors and whether each word has a vector.
VectorLookup = Callable[[list[str]], tuple[np.ndarray, np.ndarray]]

WORD = re.compile(r"[^\W\d_]+")  # a run of letters
CANDIDATES_PER_PREMISE = 20  # how many hypotheses are sampled before the best one is borrowed
REPLACEABLE_PARTS_OF_SPEECH = {"NOUN", "PROPN", "ADJ", "VERB", "ADV", "NUM"}
NEIGHBOUR_COUNT = 10  # how many of a word's nearest neighbours may replace it
# A word's neighbours must have its grammatical form (see `TaggedWord`), such as "plural noun". Only
# this many of the most frequent words of each form are searched.
MAX_WORDS_PER_GRAMMATICAL_FORM = 5000
# Only sentences of up to this many tokens are reworded. A pair consists of the sentence and its
# reworded copy, so it is twice as long as the sentence, and the teacher labels long pairs slowly.
MAX_REWORDED_TOKENS = 14
ATTEMPTS_PER_PAIR = 5  # an attempt may fail, or repeat an earlier pair


class TaggedWord(NamedTuple):
    """A word with its grammatical form. It may only be replaced by a word of the same form.

    Attributes:
        form: Its part of speech and its morphological features, such as ("NOUN", "Number=Plur").
        spelling: The word, in lower case unless it is a proper name.
    """

    form: tuple[str, str]
    spelling: str


def borrow_hypotheses(pairs: Sequence[TextPair], count: int, seed: int) -> list[TextPair]:
    """Pair premises with the hypotheses of other premises that share their rarer words.

    For example, "A man tunes a banjo" may get the hypothesis "A banjo is on a stage".

    Args:
        pairs: The real pairs to take premises and hypotheses from.
        count: The largest number of distinct pairs to return.
        seed: The random seed.
    """
    rng = Random(seed)
    hypothesis_words = [_distinct_words(hypothesis) for _, hypothesis in pairs]
    pairs_with_word = defaultdict(list)  # the indices of the pairs whose hypothesis has each word
    for index, words in enumerate(hypothesis_words):
        for word in words:
            pairs_with_word[word].append(index)
    rarity = {  # each word's inverse document frequency
        word: math.log(1 + len(pairs) / len(indices)) for word, indices in pairs_with_word.items()
    }

    def attempt() -> TextPair | None:
        premise, _ = rng.choice(pairs)
        premise_words = [word for word in _distinct_words(premise) if word in pairs_with_word]
        if not premise_words:
            return None
        # Sample words of the premise, favouring rare ones, and one hypothesis that has each word.
        weights = [rarity[word] ** 2 for word in premise_words]
        keywords = rng.choices(premise_words, weights, k=CANDIDATES_PER_PREMISE)
        sampled = [rng.choice(pairs_with_word[word]) for word in keywords]
        candidates = [index for index in sampled if pairs[index][0] != premise]
        if not candidates:
            return None
        in_premise = set(premise_words)

        def overlap(index: int) -> float:
            """Return the fraction of a hypothesis's words in the premise, weighted by rarity."""
            words = hypothesis_words[index]
            shared_rarity = sum(rarity[word] for word in words if word in in_premise)
            return shared_rarity / sum(rarity[word] for word in words)

        _, hypothesis = pairs[max(candidates, key=overlap)]
        return premise, hypothesis

    return _collect_distinct(attempt, count)


class WordSubstituter:
    """Makes pairs by replacing a word with a similar word of the same grammatical form.

    Similar means close in cosine between word vectors, so the new word may be a synonym, an
    antonym or merely related.

    Args:
        sentences: Each text with its parse. Replacement words come from these texts too.
        look_up_vectors: The function that gives the word vectors.
    """

    def __init__(
        self, sentences: Sequence[tuple[str, Parse]], look_up_vectors: VectorLookup
    ) -> None:
        self._words_by_text = {text: list(_replaceable_words(parse)) for text, parse in sentences}
        self._short_texts_by_word = defaultdict(list)
        for text, parse in sentences:
            if len(parse.word) <= MAX_REWORDED_TOKENS:
                for word in self._words_by_text[text]:
                    self._short_texts_by_word[word].append(text)
        counts = Counter({word: len(texts) for word, texts in self._short_texts_by_word.items()})
        self._neighbours = dict(_nearest_neighbours(counts, look_up_vectors))

    def reword_sentences(self, count: int, seed: int) -> list[TextPair]:
        """Pair short sentences with copies that differ in one word: "An owl sat", "A cat sat".

        Either of the two may be the premise.

        Args:
            count: The largest number of distinct pairs to return.
            seed: The random seed.
        """
        rng = Random(seed)
        words = list(self._neighbours)
        if not words:
            return []
        # Weighting by the square root of frequency keeps common words from dominating.
        weights = (len(self._short_texts_by_word[word]) ** 0.5 for word in words)
        cumulative_weights = list(accumulate(weights))

        def attempt() -> TextPair | None:
            [word] = rng.choices(words, cum_weights=cumulative_weights)
            text = rng.choice(self._short_texts_by_word[word])
            changed = _replace_word(text, word.spelling, rng.choice(self._neighbours[word]))
            if changed == text:
                return None
            return rng.choice([(text, changed), (changed, text)])

        return _collect_distinct(attempt, count)

    def vary_hypotheses(self, pairs: Sequence[TextPair], count: int, seed: int) -> list[TextPair]:
        """Return real pairs with one or two words of the hypothesis replaced.

        Args:
            pairs: The real pairs. One is skipped if its hypothesis is not among the sentences
                that this object was made with.
            count: The largest number of distinct pairs to return.
            seed: The random seed.
        """
        rng = Random(seed)

        def attempt() -> TextPair | None:
            premise, hypothesis = rng.choice(pairs)
            words = self._words_by_text.get(hypothesis, ())
            replaceable = [word for word in words if word in self._neighbours]
            changed = hypothesis
            for word in rng.sample(replaceable, min(rng.randint(1, 2), len(replaceable))):
                changed = _replace_word(changed, word.spelling, rng.choice(self._neighbours[word]))
            return None if changed == hypothesis else (premise, changed)

        return _collect_distinct(attempt, count)


def _distinct_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, in order and without repeats."""
    return list(dict.fromkeys(WORD.findall(text.lower())))


def _replaceable_words(parse: Parse) -> Iterator[TaggedWord]:
    for word, part_of_speech, features in zip(parse.word, parse.pos, parse.features, strict=True):
        if part_of_speech in REPLACEABLE_PARTS_OF_SPEECH and word.isalpha():
            spelling = word if part_of_speech == "PROPN" else word.lower()
            yield TaggedWord((part_of_speech, features), spelling)


def _nearest_neighbours(
    counts: Counter[TaggedWord], look_up_vectors: VectorLookup
) -> Iterator[tuple[TaggedWord, list[str]]]:
    """Yield each frequent word with a vector, and its neighbours of the same grammatical form."""
    spellings_by_form = defaultdict(list)
    for word, _ in counts.most_common():
        spellings_by_form[word.form].append(word.spelling)
    for form, all_spellings in spellings_by_form.items():
        vectors, has_vector = look_up_vectors(all_spellings[:MAX_WORDS_PER_GRAMMATICAL_FORM])
        spellings = [all_spellings[index] for index in np.flatnonzero(has_vector)]
        vectors = vectors[has_vector]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        for spelling, cosines in zip(spellings, vectors @ vectors.T, strict=True):
            # Rounding keeps tiny floating-point differences between machines from changing the
            # order. One extra neighbour is taken because the word itself is among the nearest.
            order = np.argsort(-cosines.round(4), kind="stable")[: NEIGHBOUR_COUNT + 1]
            nearest = [spellings[index] for index in order]
            neighbours = [other for other in nearest if other.lower() != spelling.lower()]
            if neighbours:
                yield TaggedWord(form, spelling), neighbours


def _replace_word(text: str, old: str, new: str) -> str:
    """Replace the first `old` in `text` by `new`, keeping any capital and fixing "a" or "an"."""

    def replacement(match: re.Match[str]) -> str:
        letter_a, old_word = match.groups()  # the "a" or "A" of an article before the word, if any
        new_word = new[0].upper() + new[1:] if old_word[0].isupper() else new
        if not letter_a:
            return new_word
        article = f"{letter_a}n" if new[0].lower() in "aeiou" else letter_a
        return f"{article} {new_word}"

    pattern = rf"\b(?:(a)n? )?({re.escape(old)})\b"
    return re.sub(pattern, replacement, text, count=1, flags=re.IGNORECASE)


def _collect_distinct(attempt: Callable[[], TextPair | None], count: int) -> list[TextPair]:
    """Call `attempt` until it has given `count` distinct pairs, or the attempts run out."""
    pairs: dict[TextPair, None] = {}  # used as a set that keeps its order
    for _ in range(ATTEMPTS_PER_PAIR * count):
        if len(pairs) >= count:
            break
        if pair := attempt():
            pairs[pair] = None
    return list(pairs)
