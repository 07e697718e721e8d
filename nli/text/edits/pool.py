"""What rules draw on, and what they give back."""

from collections.abc import Iterator, Sequence
from itertools import cycle, tee
from random import Random
from typing import NamedTuple, TypeVar

from nli.corpus.labels import NON_ENTAILMENT
from nli.text.edits import words
from nli.text.edits.clause import Clause, Noun, read_clause
from nli.text.edits.english import PAST, PAST_PROGRESSIVE, PRESENT, PROGRESSIVE, alike
from nli.text.edits.sentence import Sentence, first_sentence
from nli.text.syntax.tree import Parse

T = TypeVar("T")
TENSES = (PAST, PAST, PAST, PRESENT, PRESENT, PROGRESSIVE, PROGRESSIVE, PAST_PROGRESSIVE)


class Contrast(NamedTuple):
    """A hypothesis under two premises, so that it says nothing of the label by itself."""

    hypothesis: object  # anything that prints as a sentence
    entailing: object
    other: object
    label: str = NON_ENTAILMENT  # the other premise's


class NoSentence(Exception):
    """There is nothing to draw of the sort that a rule needs."""


class Pool(Random):
    """Deals out the sentences in a random order, reading each only when it is first needed."""

    def __init__(self, parses: Sequence[Parse], seed: int) -> None:
        super().__init__(seed)
        shuffled = self.sample(parses, len(parses))
        ordinary = (first_sentence(parse, Sentence.is_ordinary) for parse in shuffled)
        plain = (first_sentence(parse, Sentence.is_plain) for parse in shuffled)
        self._ordinary = cycle(filter(None, ordinary))
        sentences, unread = tee(filter(None, plain))
        clauses, unsorted = tee(filter(None, map(read_clause, unread)))
        self._sentences, self._clauses = cycle(sentences), cycle(clauses)
        self._actions = cycle(clause for clause in unsorted if clause.subject.being)

    def chance(self, probability: float = 0.5) -> bool:
        return self.random() < probability

    def either_way(self, one: T, other: T) -> tuple[T, T]:
        return (one, other) if self.chance() else (other, one)

    def sentence(self) -> Sentence:
        return _draw(self._sentences)

    def any_sentence(self) -> Sentence:
        """One that may deny or suppose, and so cannot be cut."""
        return _draw(self._ordinary)

    def clause(self, tense: str = "") -> Clause:
        """A real clause about anything."""
        return self._varied(_draw(self._clauses), tense)

    def action(self, *others: Noun, tense: str = "") -> Clause:
        """A real clause about a person or an animal who cannot be taken for one of `others`."""
        clause = self._varied(_draw(self._actions), tense)
        subject = clause.subject
        if subject.being in words.ANYONE or not _unlike(subject, others) or self.chance(0.3):
            return clause.by(self._listed_person(others))
        return clause

    def person(self, *others: Noun) -> Noun:
        noun = self.action(*others).subject.bare()
        return noun.definite() if self.chance() else noun

    def deed(self, *others: Noun, tense: str = "") -> Clause:
        """One person does something to another, which is as plausible the other way round."""
        subject = self.person(*others)
        verb, tense = self.choice(words.DEEDS), tense or self.choice(TENSES)
        return Clause(subject, verb, self.person(subject, *others), (), tense)

    def shorten(self, clause: Clause) -> Clause:
        """The clause without some of its modifiers, which it therefore entails."""
        phrases = clause.phrases
        if phrases and self.chance():
            phrases = phrases[: self.randint(0 if clause.object else 1, len(phrases))]
        thing = clause.object and self.trim(clause.object)
        return clause._replace(subject=self.trim(clause.subject), object=thing, phrases=phrases)

    def trim(self, noun: Noun) -> Noun:
        noun = noun.bare() if self.chance() else noun
        return noun._replace(adjectives=()) if self.chance() else noun

    def _varied(self, clause: Clause, tense: str) -> Clause:
        clause = self.shorten(clause) if self.chance() else clause
        return clause._replace(tense=tense or self.choice(TENSES))

    def _listed_person(self, others: Sequence[Noun]) -> Noun:
        for name in self.sample(words.PEOPLE, 8):
            traits = (self.choice(words.TRAITS),) if self.chance(0.2) else ()
            noun = Noun(self.choice(("a", "the")), traits, name, name, many=False)
            if _unlike(noun, others):
                return noun.counted("the") if self.chance(0.3) else noun
        raise NoSentence  # nobody is unlike "a person"


def _draw(deck: Iterator[T]) -> T:
    for card in deck:
        return card
    raise NoSentence


def _unlike(noun: Noun, others: Sequence[Noun]) -> bool:
    return not any(alike(noun.head, other.head) for other in others)
