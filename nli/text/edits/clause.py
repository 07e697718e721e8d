"""Who did what, read from a sentence so that it can be said in other ways."""

from typing import NamedTuple

from nli.text.edits import english
from nli.text.edits.english import join
from nli.text.edits.sentence import Sentence
from nli.text.edits.words import ANIMALS, NUMBERS, PLACES, UNFIT, UNMOVABLE

POSSESSIVES = ("his", "her", "its", "their", "my", "our", "your")
DETERMINERS = ("a", "an", "the", "some", "this", "these", *NUMBERS[1:])


class Noun(NamedTuple):
    determiner: str
    adjectives: tuple[str, ...]
    name: str  # such as "tennis player" or "cup of tea"
    head: str
    many: bool
    tails: tuple[str, ...] = ()  # the modifiers that follow it

    def __str__(self) -> str:
        return join(self.determiner, *self.adjectives, self.name, *self.tails)

    @property
    def being(self) -> str | None:
        """The singular, if this is a person or an animal."""
        return english.beings().get(self.head) if self.name.endswith(self.head) else None

    @property
    def who(self) -> str:
        return "that" if self.being in (None, *ANIMALS) else "who"

    def bare(self) -> "Noun":
        return self._replace(tails=())

    def definite(self) -> "Noun":
        return self if self.name.istitle() else self._replace(determiner="the")

    def counted(self, determiner: str, many: bool = True) -> "Noun":
        """A person or an animal under another determiner."""
        singular = self.being or self.head
        head = english.plural(singular) if many else singular
        name = self.name.removesuffix(self.head) + head
        return self._replace(determiner=determiner, name=name, head=head, many=many)


class Clause(NamedTuple):
    subject: Noun
    verb: str  # the lemma, with any particle
    object: Noun | None = None
    phrases: tuple[str, ...] = ()
    tense: str = english.PRESENT

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate()}"

    def rest(self) -> str:
        return join(str(self.object or ""), *self.phrases)

    def predicate(self, negation: str = "") -> str:
        verb = english.conjugate(self.verb, self.tense, self.subject.many, negation=negation)
        return join(verb, self.rest())

    def nonfinite(self, tag: str = "VB") -> str:
        return join(english.inflect(self.verb, tag), self.rest())

    def passive(self, agent: bool = True) -> str:
        assert self.object
        verb = english.conjugate(self.verb, self.tense, self.object.many, passive=True)
        return join(str(self.object), verb, f"by {self.subject}" if agent else "", *self.phrases)

    def by(self, subject: Noun) -> "Clause":
        return self._replace(subject=subject)

    def definite(self) -> "Clause":
        return self.by(self.subject.definite())

    def swapped(self) -> "Clause":
        assert self.object
        return self._replace(subject=self.object, object=self.subject)


def read_clause(sentence: Sentence) -> Clause | None:
    """The main clause, or in a caption such as "A man riding a horse" the only one."""
    verb, subjects = sentence.root, sentence.under(sentence.root, "nsubj")
    if sentence.pos[verb] == "NOUN" and not subjects:
        participles = sentence.under(verb, "acl")
        if len(participles) != 1 or not sentence.word[participles[0]].endswith("ing"):
            return None
        verb, subjects = participles[0], [verb]
    lemma = english.lemma(sentence.word[verb]) if sentence.pos[verb] == "VERB" else None
    if not lemma or lemma in UNFIT or len(subjects) != 1 or subjects[0] > verb:
        return None
    if sentence.under(verb, "xcomp", "ccomp", "iobj", "aux:pass", "obl:agent", "expl"):
        return None
    subject = _noun(sentence, subjects[0], verb)
    objects = [_noun(sentence, word, verb) for word in sentence.under(verb, "obj")]
    after = [word for word in sentence.under(verb, "obl", "advmod") if word > verb]
    phrases = [_phrase(sentence, word) for word in after]
    particles = [sentence.word[word] for word in sentence.under(verb, "compound:prt")]
    if not subject or not all(objects) or not all(phrases):
        return None
    if not (objects or phrases) and sentence.under(verb, "conj", "advcl"):
        return None
    if not subject.determiner and not subject.many and subject.name.islower():
        subject = subject._replace(determiner="a" if subject.being else "the")
    return Clause(subject, join(lemma, *particles), next(iter(objects), None), tuple(phrases))


def _noun(sentence: Sentence, noun: int, verb: int) -> Noun | None:
    if sentence.pos[noun] not in ("NOUN", "PROPN") or sentence.under(noun, "conj", "appos"):
        return None
    core, determiner, adjectives = sentence.core(noun), "", []
    if core[0] != noun and sentence.word[core[0]] in DETERMINERS + POSSESSIVES:
        determiner = _text(sentence, [core.pop(0)])
    while sentence.is_adjective(core[0]) and core[0] != noun:
        adjectives.append(sentence.word[core.pop(0)])
    name, tails = _text(sentence, core), []
    if any(sentence.pos[w] in ("DET", "NUM") or sentence.word[w] in UNMOVABLE for w in core):
        return None
    for word in sentence.under(noun, "nmod", "acl", "acl:relcl"):
        if word == verb:
            continue
        if word < noun or not (text := _text(sentence, sentence.subtree(word))):
            return None
        if text.startswith("of "):
            name = name and f"{name} {text}"
        elif sentence.relation[word] != "acl:relcl":  # whose verb would have to agree
            tails.append(text)
    head, many = sentence.word[noun].lower(), sentence.is_plural(noun)
    return Noun(determiner, tuple(adjectives), name, head, many, tuple(tails)) if name else None


def _phrase(sentence: Sentence, word: int) -> str:
    if sentence.preposition(word) or sentence.word[word] in PLACES:
        return _text(sentence, sentence.subtree(word))
    return ""


def _text(sentence: Sentence, order: list[int]) -> str:
    """Words that mean the same under any subject, or nothing if they would not."""
    spelt = []
    for word in order:
        text = sentence.word[word]
        if text in POSSESSIVES and sentence.relation[word] == "nmod:poss":
            text = "the"
        elif sentence.pos[word] in ("PRON", "AUX") or text in (",", ".", "!"):
            return ""
        spelt.append(text)
    return join(*spelt)
