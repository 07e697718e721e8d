"""Reduce a parsed sentence to a subject, a verb, an object and some phrases.

In this form a rule can change a clause's tense, voice or subject, and write it out again as
grammatical English. Sentences that are too complex for that are skipped. Relations such as
`nsubj` have their Universal Dependencies names.
"""

from typing import NamedTuple

from nli.text.edits import english, word_lists
from nli.text.edits.english import join_words
from nli.text.edits.sentence import SentenceTree

POSSESSIVES = ("his", "her", "its", "their", "my", "our", "your")
DETERMINERS = ("a", "an", "the", "some", "this", "these", *word_lists.NUMBER_WORDS[1:])
# A verb with one of these dependents does not fit a simple clause: a clausal complement, an
# indirect object, the auxiliary or the agent of a passive, or the "there" of "there comes a man".
UNSUPPORTED_RELATIONS = ("xcomp", "ccomp", "iobj", "aux:pass", "obl:agent", "expl")


class NounPhrase(NamedTuple):
    """A noun phrase in parts, such as "the tall tennis player in a hat". `str()` joins them.

    Attributes:
        determiner: "the" in the example. It may be empty, or have several words ("at least two").
        adjectives: The adjectives that can be dropped, ("tall",) in the example.
        nominal: The noun with the words that cannot be separated from it, such as "tennis player"
            or "cup of tea".
        head: The main noun alone, in lower case, such as "player" or "cup".
        is_plural: Whether the phrase takes a plural verb.
        postmodifiers: The phrases that follow the noun, ("in a hat",) in the example.
    """

    determiner: str
    adjectives: tuple[str, ...]
    nominal: str
    head: str
    is_plural: bool
    postmodifiers: tuple[str, ...] = ()

    def __str__(self) -> str:
        return join_words(self.determiner, *self.adjectives, self.nominal, *self.postmodifiers)

    @property
    def animate_singular(self) -> str | None:
        """The singular of the head noun if the phrase names a person or an animal, or else None.

        It is also None if words follow the head, as in "man of the year".
        """
        if not self.nominal.endswith(self.head):
            return None
        return english.animate_singulars().get(self.head)

    @property
    def relative_pronoun(self) -> str:
        """The word that starts a relative clause: "who" for a person, and otherwise "that"."""
        return "that" if self.animate_singular in (None, *word_lists.ANIMALS) else "who"

    def without_postmodifiers(self) -> "NounPhrase":
        """Return the phrase without the modifiers that follow its noun."""
        return self._replace(postmodifiers=())

    def without_adjectives(self) -> "NounPhrase":
        """Return the phrase without its adjectives."""
        return self._replace(adjectives=())

    def followed_by(self, postmodifier: str) -> "NounPhrase":
        """Return the phrase with `postmodifier` in place of any modifiers after its noun."""
        return self._replace(postmodifiers=(postmodifier,))

    def definite(self) -> "NounPhrase":
        """Return the phrase with "the" as its determiner. A proper name is left as it is."""
        return self if self.nominal.istitle() else self._replace(determiner="the")

    def with_determiner(self, determiner: str, is_plural: bool = True) -> "NounPhrase":
        """Return a phrase for a person or an animal with a new determiner and number.

        Args:
            determiner: The new determiner, such as "three" or "every".
            is_plural: Whether to put the noun in the plural, or else in the singular.
        """
        singular = self.animate_singular or self.head
        head = english.plural(singular) if is_plural else singular
        nominal = self.nominal.removesuffix(self.head) + head
        return self._replace(determiner=determiner, nominal=nominal, head=head, is_plural=is_plural)


class Clause(NamedTuple):
    """A simple clause, such as "a girl picks up a box in the garden". `str()` writes it out.

    Attributes:
        subject: The subject.
        verb: The base form of the verb, with any particle, such as "pick up".
        object: The direct object, if there is one.
        phrases: The prepositional phrases and adverbs of place that follow the object.
        tense: One of the tenses that `english.py` defines.
    """

    subject: NounPhrase
    verb: str
    object: NounPhrase | None = None
    phrases: tuple[str, ...] = ()
    tense: str = english.PRESENT

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate()}"

    def predicate(self, adverb: str = "") -> str:
        """Return the clause without its subject, with any `adverb` such as "not" at the verb."""
        verb = english.conjugate(self.verb, self.tense, self.subject.is_plural, adverb=adverb)
        return join_words(verb, self._after_verb())

    def nonfinite_predicate(self, tag: str = "VB") -> str:
        """Return the predicate as "open a box", or as "opening a box" if `tag` is "VBG"."""
        return join_words(english.inflect(self.verb, tag), self._after_verb())

    def passive(self, with_agent: bool = True) -> str:
        """Write a clause that has an object in the passive voice: "a box is opened by a girl".

        If `with_agent` is false, the "by" phrase is left out.
        """
        assert self.object
        verb = english.conjugate(self.verb, self.tense, self.object.is_plural, passive=True)
        agent = f"by {self.subject}" if with_agent else ""
        return join_words(str(self.object), verb, agent, *self.phrases)

    def with_subject(self, subject: NounPhrase) -> "Clause":
        """Return the clause with `subject` in place of its own."""
        return self._replace(subject=subject)

    def with_definite_subject(self) -> "Clause":
        """Return the clause with "the" as the determiner of its subject, unless that is a name."""
        return self.with_subject(self.subject.definite())

    def swapped(self) -> "Clause":
        """Return the clause with its subject and its object exchanged. It must have an object."""
        assert self.object
        return self._replace(subject=self.object, object=self.subject)

    def _after_verb(self) -> str:
        return join_words(str(self.object or ""), *self.phrases)


def read_clause(sentence: SentenceTree) -> Clause | None:
    """Return the main clause of `sentence`, or None if it is not simple enough to rewrite.

    An image caption with no finite verb, such as "A man riding a horse", is read as "a man rides
    a horse". The clause is always in the present tense.
    """
    verb, subjects = sentence.root, sentence.dependents(sentence.root, "nsubj")
    if sentence.parts_of_speech[sentence.root] == "NOUN" and not subjects:  # a caption
        participles = sentence.dependents(sentence.root, "acl")
        if len(participles) != 1 or not sentence.words[participles[0]].endswith("ing"):
            return None
        verb, subjects = participles[0], [sentence.root]
    if sentence.parts_of_speech[verb] != "VERB":
        return None
    lemma = english.verb_lemma(sentence.words[verb])
    if not lemma or lemma in word_lists.UNSUITABLE_VERBS:
        return None
    if len(subjects) != 1 or subjects[0] > verb:
        return None
    if sentence.dependents(verb, *UNSUPPORTED_RELATIONS):
        return None

    subject = _read_noun_phrase(sentence, subjects[0], verb)
    objects = [_read_noun_phrase(sentence, noun, verb) for noun in sentence.dependents(verb, "obj")]
    adverbials = sentence.dependents(verb, "obl", "advmod")
    phrases = [_read_adverbial(sentence, token) for token in adverbials if token > verb]
    if not subject or not all(objects) or not all(phrases):
        return None
    # In "washes and dries a pan", the first verb is incomplete without the words after it.
    if not (objects or phrases) and sentence.dependents(verb, "conj", "advcl"):
        return None
    # Captions often leave out the article, as in "Man opens a box".
    if not subject.determiner and not subject.is_plural and subject.nominal.islower():
        subject = subject._replace(determiner="a" if subject.animate_singular else "the")
    particles = [sentence.words[token] for token in sentence.dependents(verb, "compound:prt")]
    direct_object = objects[0] if objects else None
    return Clause(subject, join_words(lemma, *particles), direct_object, tuple(phrases))


def _read_noun_phrase(sentence: SentenceTree, noun: int, verb: int) -> NounPhrase | None:
    """Return the phrase that `noun` heads, or None if it is not simple enough to rewrite.

    `verb` is the position of the clause's verb. In a caption it depends on the noun, and it must
    not be read as one of the noun's modifiers.
    """
    if sentence.parts_of_speech[noun] not in ("NOUN", "PROPN"):
        return None
    if sentence.dependents(noun, "conj", "appos"):  # "a man and a dog", "Anna, a doctor"
        return None

    # Take the determiner and the adjectives off the front. What remains is the nominal.
    remaining = sentence.base_noun_phrase(noun)
    determiner, adjectives = "", []
    if remaining[0] != noun and sentence.words[remaining[0]] in DETERMINERS + POSSESSIVES:
        determiner = _reusable_text(sentence, [remaining.pop(0)])
    while remaining[0] != noun and sentence.is_movable_adjective(remaining[0]):
        adjectives.append(sentence.words[remaining.pop(0)])
    for token in remaining:
        if sentence.parts_of_speech[token] in ("DET", "NUM"):
            return None
        if sentence.words[token] in word_lists.UNMOVABLE_ADJECTIVES:
            return None
    nominal = _reusable_text(sentence, remaining)
    if not nominal:
        return None

    postmodifiers = []
    for modifier in sentence.dependents(noun, "nmod", "acl", "acl:relcl"):
        if modifier == verb:
            continue
        text = _reusable_text(sentence, sentence.subtree(modifier))
        if modifier < noun or not text:
            return None
        if text.startswith("of "):
            nominal = f"{nominal} {text}"
        # A relative clause is dropped, since its verb would not agree if the noun changed number.
        elif sentence.relations[modifier] != "acl:relcl":
            postmodifiers.append(text)
    head, is_plural = sentence.words[noun].lower(), sentence.is_plural(noun)
    return NounPhrase(determiner, tuple(adjectives), nominal, head, is_plural, tuple(postmodifiers))


def _read_adverbial(sentence: SentenceTree, token: int) -> str:
    """Return the prepositional phrase or adverb of place that `token` heads, or else ""."""
    if sentence.preposition(token) or sentence.words[token] in word_lists.PLACE_ADVERBS:
        return _reusable_text(sentence, sentence.subtree(token))
    return ""


def _reusable_text(sentence: SentenceTree, positions: list[int]) -> str:
    """Return the words at `positions` in a form that suits any subject, or "" if there is none.

    A possessive such as "his" becomes "the". Other pronouns and auxiliary verbs may depend on the
    original subject, so a phrase that has one cannot be reused. Nor can one with punctuation.
    """
    words = []
    for token in positions:
        word = sentence.words[token]
        if word in POSSESSIVES and sentence.relations[token] == "nmod:poss":
            word = "the"
        elif sentence.parts_of_speech[token] in ("PRON", "AUX") or word in (",", ".", "!"):
            return ""
        words.append(word)
    return join_words(*words)
