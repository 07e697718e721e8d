"""The random source of the sentences, clauses and noun phrases that editing rules work on."""

from collections.abc import Iterator, Sequence
from itertools import cycle, tee
from random import Random

from nli.text.edits import word_lists
from nli.text.edits.clause import Clause, NounPhrase, read_clause
from nli.text.edits.english import PAST, PAST_PROGRESSIVE, PRESENT, PROGRESSIVE, may_corefer
from nli.text.edits.sentence import SentenceTree, first_sentence
from nli.text.syntax.tree import Parse

# The tenses to choose from at random. A tense is repeated to make it more likely.
TENSES = (PAST, PAST, PAST, PRESENT, PRESENT, PROGRESSIVE, PROGRESSIVE, PAST_PROGRESSIVE)


class NothingToSample(Exception):
    """Raised when the sampler has no sentence or noun of the sort that a rule asks for."""


class SentenceSampler(Random):
    """A random number generator that can also draw sentences and clauses from parsed texts.

    The texts are shuffled once. Each method then takes the next suitable one, and starts again
    when they run out. A text is only analysed when it is first reached. A method raises
    `NothingToSample` if no text is suitable.

    Args:
        parses: The parsed texts. At most one sentence of each is drawn by any one method.
        seed: The seed for the shuffle and for all later random choices.
    """

    def __init__(self, parses: Sequence[Parse], seed: int) -> None:
        super().__init__(seed)
        shuffled = self.sample(parses, len(parses))
        editable = (first_sentence(parse, SentenceTree.is_editable) for parse in shuffled)
        shortenable = (first_sentence(parse, SentenceTree.is_safe_to_shorten) for parse in shuffled)
        # `tee` lets several streams share the work of analysing each text.
        sentences, sentences_for_clauses = tee(filter(None, shortenable))
        clauses, clauses_to_filter = tee(filter(None, map(read_clause, sentences_for_clauses)))
        self._editable_sentences = cycle(filter(None, editable))
        self._shortenable_sentences = cycle(sentences)
        self._clauses = cycle(clauses)
        self._animate_clauses = cycle(
            clause for clause in clauses_to_filter if clause.subject.animate_singular
        )

    def chance(self, probability: float = 0.5) -> bool:
        """Return True with the given `probability`."""
        return self.random() < probability

    def in_random_order[Item](self, first: Item, second: Item) -> tuple[Item, Item]:
        """Return `first` and `second`, swapped half of the time."""
        return (first, second) if self.chance() else (second, first)

    def shortenable_sentence(self) -> SentenceTree:
        """Draw a real sentence that stays true when one of its modifiers is deleted."""
        return _next_item(self._shortenable_sentences)

    def editable_sentence(self) -> SentenceTree:
        """Draw a real sentence whose words may be reordered. Deleting some may make it false."""
        return _next_item(self._editable_sentences)

    def clause(self, tense: str = "") -> Clause:
        """Draw a clause of a real sentence, and put it in `tense`, or else in a random tense."""
        return self._vary(_next_item(self._clauses), tense)

    def animate_clause(self, *distinct_from: NounPhrase, tense: str = "") -> Clause:
        """Draw a clause of a real sentence whose subject is a person or an animal.

        The subject is replaced by a noun from `word_lists.PEOPLE` if it is as vague as "a person",
        if it clashes with `distinct_from`, and otherwise 30% of the time, for variety.

        Args:
            *distinct_from: Noun phrases that the subject must clearly differ from in meaning.
            tense: The tense to put the clause in. By default it is random.
        """
        clause = self._vary(_next_item(self._animate_clauses), tense)
        if (
            clause.subject.animate_singular in word_lists.GENERIC_PEOPLE
            or not _is_distinct(clause.subject, distinct_from)
            or self.chance(0.3)
        ):
            return clause.with_subject(self._listed_person(distinct_from))
        return clause

    def person(self, *distinct_from: NounPhrase) -> NounPhrase:
        """Draw a phrase for a person or an animal that clearly differs from `distinct_from`."""
        noun = self.animate_clause(*distinct_from).subject.without_postmodifiers()
        return noun.definite() if self.chance() else noun

    def reversible_clause(self, *distinct_from: NounPhrase, tense: str = "") -> Clause:
        """Invent a clause that is as plausible with its nouns swapped: "a cook follows a poet".

        Args:
            *distinct_from: Noun phrases that the subject and the object must clearly differ from.
            tense: The tense of the clause. By default it is random.
        """
        subject = self.person(*distinct_from)
        verb = self.choice(word_lists.ONE_WAY_VERBS)
        tense = tense or self.choice(TENSES)
        return Clause(subject, verb, self.person(subject, *distinct_from), tense=tense)

    def shorten_clause(self, clause: Clause) -> Clause:
        """Drop some of the modifiers of `clause` at random. The original entails the result."""
        phrases = clause.phrases
        if phrases and self.chance():
            min_kept = 0 if clause.object else 1  # the verb may need something after it
            phrases = phrases[: self.randint(min_kept, len(phrases))]
        direct_object = self.shorten_noun(clause.object) if clause.object else None
        subject = self.shorten_noun(clause.subject)
        return clause._replace(subject=subject, object=direct_object, phrases=phrases)

    def shorten_noun(self, noun: NounPhrase) -> NounPhrase:
        """Drop the postmodifiers of `noun` half of the time, and likewise its adjectives."""
        if self.chance():
            noun = noun.without_postmodifiers()
        if self.chance():
            noun = noun.without_adjectives()
        return noun

    def _vary(self, clause: Clause, tense: str) -> Clause:
        """Shorten `clause` half of the time, and put it in `tense` or else in a random tense."""
        if self.chance():
            clause = self.shorten_clause(clause)
        return clause._replace(tense=tense or self.choice(TENSES))

    def _listed_person(self, distinct_from: Sequence[NounPhrase]) -> NounPhrase:
        """Build a phrase such as "a shy baker" from the word lists, trying up to eight nouns."""
        for word in self.sample(word_lists.PEOPLE, 8):
            adjectives = (self.choice(word_lists.PERSON_ADJECTIVES),) if self.chance(0.2) else ()
            determiner = self.choice(("a", "the"))
            noun = NounPhrase(determiner, adjectives, nominal=word, head=word, is_plural=False)
            if _is_distinct(noun, distinct_from):
                return noun.with_determiner("the", is_plural=True) if self.chance(0.3) else noun
        # This happens if `distinct_from` has a word like "person", which could refer to anybody.
        raise NothingToSample


def _next_item[Item](items: Iterator[Item]) -> Item:
    try:
        return next(items)
    except StopIteration:
        raise NothingToSample from None


def _is_distinct(noun: NounPhrase, others: Sequence[NounPhrase]) -> bool:
    """Return whether `noun` could not refer to the same individual as any of the `others`."""
    return not any(may_corefer(noun.head, other.head) for other in others)
