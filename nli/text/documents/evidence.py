"""Choosing the few sentences of some sources that bear on a statement.

Sentences are chosen one at a time. The next is the one that best matches those of the statement's
terms that are still unmatched. A term counts for more if few sentences have it, and a word with a
similar vector matches it in part.

A model then reads several choices of those sentences. Given unrelated sentences together, it tends
to accept any short statement that is pieced together from their words. So a short statement meets
each of the best sentences alone, and the very best with those that are linked to it.

The numbers here were tuned as docs/grounding.md describes.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nli.text.documents.pronouns import FURTHEST_ANTECEDENT, refers_back, with_subject
from nli.text.documents.sentences import split_sentences
from nli.text.documents.terms import (
    TERM,
    UNRELATED_COSINE,
    likeness,
    names_and_numbers,
    stem,
    terms_of,
    unit_vectors,
)
from nli.text.documents.wording import wording

MAX_SENTENCE_WORDS = 60  # A source's longer sentences are cut into parts.
CHOICE_SIZES = 1, 3, 5  # A long statement meets this many of the best sentences, in turn.
MAX_SHORT_TERMS = 6  # A statement with no more terms than this is short.
RUNNERS_UP = 2  # A short statement also meets this many further sentences, one at a time.
MAX_WORDS = 140  # The most words in a choice, besides a heading.
MAX_HEADING_WORDS = 20
REPEAT_WEIGHT = 0.4  # What a term counts for once an earlier sentence has matched it.
TITLE_WEIGHT = 0.3  # What it counts for if it is in a title, and so is taken as read everywhere.
CONTEXT_WEIGHT = 0.3  # What it counts for if it is not in the statement, but in its context.
LENGTH_EXPONENT = 0.2  # How strongly a short sentence is preferred to a long one.
SMALLEST_GAIN = 0.05  # A sentence must match this fraction of the terms' weight to be added.
FINAL_MARK = re.compile(r"[.!?][\"')]*$")


class SourceSentence(NamedTuple):
    """One sentence of a source.

    Attributes:
        source: The index of its source.
        start: The offset of its first character in that source.
        end: The offset just after its last character.
        wording: The text that a model reads for it.
        heading: The index of the title, heading or list's introduction that it stands under.
        is_row: Whether it is a row of a table.
    """

    source: int
    start: int
    end: int
    wording: str
    heading: int | None
    is_row: bool


class Choice(NamedTuple):
    """One choice of evidence for a statement.

    Attributes:
        sentences: The indices of its sentences, in the sources' order.
        premise: The text that a model reads for them.
        coverage: How much of the statement's terms they match, from 0 to 1.
        missing: The statement's key terms that they lack, in lower case. Those are its names and
            numbers, and its subject if another choice has that.
    """

    sentences: tuple[int, ...]
    premise: str
    coverage: float
    missing: set[str]


class SourceIndex:
    """Some `sources`, split into sentences and indexed once for any number of statements.

    Attributes:
        sentences: The sentences of all the sources, in order. Those with no words are left out.
        size: About how many bytes of memory the index takes.
    """

    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = sources
        self.sentences: list[SourceSentence] = []
        self._titles: set[int] = set()
        for number, text in enumerate(sources):
            self._add(number, text)
        holders: dict[str, list[int]] = defaultdict(list)
        for index, sentence in enumerate(self.sentences):
            for term in terms_of(sentence.wording):
                holders[term].append(index)
        # The sentences that hold the term k are _holders[_first[k] : _first[k + 1]].
        self._holders = np.array([index for found in holders.values() for index in found], int)
        self._first = np.cumsum([0, *map(len, holders.values())])
        self._terms_by_stem: dict[str, list[int]] = defaultdict(list)
        for number, term in enumerate(holders):
            self._terms_by_stem[stem(term)].append(number)
        self._terms_with_vectors, self._vectors = unit_vectors(list(holders))
        self._lengths = np.array([sentence.wording.count(" ") + 1 for sentence in self.sentences])
        self._wordings = np.array([hash(sentence.wording) for sentence in self.sentences])
        self._brevity = (30 / (self._lengths + 10)) ** LENGTH_EXPONENT
        self.size = self._vectors.nbytes + 300 * len(holders) + 8 * sum(map(len, sources)) + 2000

    def find(self, statement: str, context: str = "") -> list[Choice]:
        """Return a few choices of evidence for `statement`. The first is the best sentence alone.

        Args:
            statement: The wording of one sentence.
            context: An earlier sentence that says who or what the statement is about.
        """
        own_terms = terms_of(statement)
        terms = list(dict.fromkeys(own_terms + terms_of(context)))
        same, alike = self._matches(terms)
        weights = np.log((len(self.sentences) + 1) / (same.sum(1) + 0.5))
        weights[same[:, list(self._titles)].any(1)] *= TITLE_WEIGHT
        weights[len(own_terms) :] *= CONTEXT_WEIGHT
        ranked = self._choose(alike, (weights / weights.sum()).astype(np.float32))
        if len(own_terms) > MAX_SHORT_TERMS:
            groups = [ranked[:size] for size in CHOICE_SIZES]
        else:
            groups = [[index] for index in ranked[: 1 + RUNNERS_UP]] + [self._linked(ranked)]
        key_terms = names_and_numbers(statement)
        if own_terms and any(same[0, group].any() for group in groups):
            key_terms.add(own_terms[0])  # The first term is taken for the subject.

        choices = []
        for indices in dict.fromkeys(map(self._with_heading, groups)):
            premise = " ".join(self._as_read(index, statement) for index in indices)
            stems = set(map(stem, terms_of(premise)))
            is_read = [stem(term) in stems for term in own_terms]
            matched = np.maximum(alike[: len(own_terms), indices].max(1), is_read)
            missing = {term for term in key_terms if stem(term) not in stems}
            coverage = float(matched.mean()) if own_terms else 1.0
            choices.append(Choice(indices, premise, coverage, missing))
        return choices

    def _as_read(self, index: int, statement: str) -> str:
        """Return a sentence as a part of a premise for `statement`, with a mark at its end."""
        sentence = self.sentences[index]
        before = reversed(self.sentences[max(index - FURTHEST_ANTECEDENT, 0) : index])
        earlier = (each.wording for each in before if each.source == sentence.source)
        text = with_subject(sentence.wording, earlier, statement)
        return text if FINAL_MARK.search(text) else f"{text.rstrip(',;: ')}."

    def _with_heading(self, indices: Sequence[int]) -> tuple[int, ...]:
        """Return the sentences' `indices`, and that of the first one's heading, in their order."""
        heading = self.sentences[indices[0]].heading
        return tuple(sorted({*indices} if heading is None else {*indices, heading}))

    def _linked(self, ranked: list[int]) -> list[int]:
        """Return the best sentence, and those others that may be about the same thing."""
        best = self.sentences[ranked[0]]
        if best.is_row:  # The other rows share its columns' names, and are about other things.
            return ranked[:1]
        if refers_back(best.wording):
            return ranked
        stems = set(map(stem, terms_of(best.wording)))
        return [
            index
            for index in ranked
            if index == ranked[0]
            or not stems.isdisjoint(map(stem, terms_of(self.sentences[index].wording)))
            or (index == ranked[0] + 1 and refers_back(self.sentences[index].wording))
        ]

    def _add(self, source: int, text: str) -> None:
        first, heading, introduction = len(self.sentences), None, None
        for block in split_sentences(text, MAX_SENTENCE_WORDS):
            words, index = wording(text, block), len(self.sentences)
            if not TERM.search(words):
                continue
            is_short = words.count(" ") < MAX_HEADING_WORDS
            ends_line = text[block.end : block.end + 1] in ("\n", "\r")
            is_title = index == first and is_short and ends_line and not FINAL_MARK.search(words)
            is_heading = is_title or (is_short and block.kind == "heading")
            if block.kind not in ("item", "row"):
                introduction = index if is_short and words.endswith(":") else None
            above = heading if introduction in (None, index) else introduction
            self.sentences.append(
                SourceSentence(source, *block[:2], words, above, block.kind == "row")
            )
            if is_title:
                self._titles.add(index)
            # A table's first row is no heading to the others, since their wording repeats it.
            if is_heading and "|" not in words:
                heading = index

    def _matches(self, terms: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return two [terms, sentences] arrays: whether each has the term, and its best match."""
        same = np.zeros((len(terms), len(self.sentences)), bool)
        for row, term in zip(same, terms, strict=True):
            for k in self._terms_by_stem.get(stem(term), ()):
                row[self._holders[self._first[k] : self._first[k + 1]]] = True
        alike = same.astype(np.float32)
        rows, vectors = unit_vectors(terms)
        cosines = vectors @ self._vectors.T
        own, other = np.nonzero(cosines > UNRELATED_COSINE)
        similar_terms = self._terms_with_vectors[other]
        starts = self._first[similar_terms]
        counts = self._first[similar_terms + 1] - starts
        places = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        cells = rows[own].repeat(counts) * len(self.sentences) + self._holders[places]
        np.maximum.at(alike.reshape(-1), cells, likeness(cosines[own, other]).repeat(counts))
        return same, alike

    def _choose(self, alike: np.ndarray, weights: np.ndarray) -> list[int]:
        """Choose at least one sentence, given the terms' `weights`, which add up to 1."""
        chosen: list[int] = []
        matched, room = np.zeros((len(weights), 1), np.float32), MAX_WORDS
        relevance, is_used = weights @ alike, np.zeros(len(self.sentences), bool)
        while len(chosen) < max(CHOICE_SIZES):
            new = weights @ np.maximum(alike - matched, 0)
            gains = (new + REPEAT_WEIGHT * relevance) * self._brevity
            gains[list(self._titles)] = 0  # A title is read with the sentences under it.
            gains[is_used | (self._lengths > room)] = -1
            best = int(gains.argmax())
            if chosen and gains[best] <= SMALLEST_GAIN:
                break
            chosen.append(best)
            is_used |= self._wordings == self._wordings[best]  # A repetition adds nothing.
            matched = np.maximum(matched, alike[:, [best]])
            room -= int(self._lengths[best])
        return chosen
