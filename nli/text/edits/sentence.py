"""One real sentence as a tree, and the parts of it that can be cut or moved."""

from collections.abc import Callable, Iterable

from nli.text.edits.english import lemma
from nli.text.edits.words import GUARDS, PLACES, SYMMETRIC, UNMOVABLE
from nli.text.syntax.tree import ROOT, Parse

COMMA = -1  # a position that every sentence has, for rules that need to add one
LENGTHS = range(3, 41)
MARKS = (",", "-", "'s", "'re", "'m", "'ve")  # all that can be respaced without guessing
BEFORE_NOUN = ("det", "amod", "compound", "nummod", "nmod:poss")


class Sentence:
    """Words are positions in the passage. `order` is the sentence's, less its closing mark."""

    def __init__(self, parse: Parse, root: int) -> None:
        self.root, self.head, self.relation = root, parse.head, parse.relation
        self.word, self.pos, self.features = [*parse.word, ","], parse.pos, parse.features
        self.children: dict[int, list[int]] = {}
        for word, head in enumerate(parse.head):
            self.children.setdefault(head, []).append(word)
        self.order = self.subtree(root)
        if self.word[self.order[-1]] in (".", "!"):
            self.order.pop()
        for first in self.order[:1]:
            if self.pos[first] != "PROPN" and self.word[first] != "I":
                self.word[first] = self.word[first].lower()

    def under(self, word: int, *relations: str) -> list[int]:
        return [child for child in self.children.get(word, ()) if self.relation[child] in relations]

    def subtree(self, word: int) -> list[int]:
        found = [word]
        for each in found:
            found.extend(self.children.get(each, ()))
        return sorted(found)

    def text(self, order: Iterable[int]) -> str:
        return " ".join(self.word[word] for word in order)

    def preposition(self, word: int) -> str:
        return self.text(self.under(word, "case")).lower()

    def is_plural(self, noun: int) -> bool:
        return "Number=Plur" in self.features[noun]

    def is_symmetric(self, noun: int) -> bool:
        """Whether what links it to its head holds both ways, as "next to" and "meets" do."""
        head = self.word[self.head[noun]]
        links = [*self.preposition(noun).split(), head, lemma(head)]
        return self.relation[noun] != "obl:agent" and not SYMMETRIC.isdisjoint(links)

    def is_ordinary(self) -> bool:
        """A statement in ordinary words, which the parser could place."""
        spelt = [self.word[word] for word in self.order]
        return (
            len(spelt) in LENGTHS
            and all(word.replace("-", "").isalnum() or word in MARKS for word in spelt)
            and not any(self.relation[word] in ("dep", "discourse") for word in self.order)
        )

    def is_plain(self) -> bool:
        """An ordinary statement that stays true when a modifier is cut."""
        spelt = [self.word[word] for word in self.order]
        return (
            self.is_ordinary()
            and not any(word.lower() in GUARDS or (word.isupper() and word[1:]) for word in spelt)
            and not any("Degree=Sup" in self.features[word] for word in self.order)
        )

    def core(self, noun: int) -> list[int]:
        """A noun with its determiner, its adjectives and all between them."""
        before = [self.subtree(child)[0] for child in self.under(noun, *BEFORE_NOUN)]
        return list(range(min([noun, *before]), noun + 1))

    def is_adjective(self, word: int) -> bool:
        """One that stands alone before its noun, unlike those of "red and white" or "red-hot"."""
        return (
            self.relation[word] == "amod"
            and self.pos[word] == "ADJ"
            and word < self.head[word]
            and word not in self.children
            and self.word[word].lower() not in UNMOVABLE
            and not {"-", ",", "and"} & {*self.word[max(word - 1, 0) : word + 2]}
        )

    def is_modifier(self, word: int) -> bool:
        head, relation = self.head[word], self.relation[word]
        if word < head or head == ROOT:
            return self.is_adjective(word)
        if relation in ("nmod", "obl"):
            # Straight after a verb or an adjective, a phrase is often one that it needs.
            needed = relation == "obl" and self.subtree(word)[0] == head + 1
            preposition = self.preposition(word).split()
            return bool(preposition) and not {"of", "to"} & {*preposition} and not needed
        if relation == "advcl":
            return self.text(self.under(word, "mark")) in ("while", "as")
        if relation == "advmod":
            return self.word[word] in PLACES and word not in self.children
        return relation in ("acl", "acl:relcl") and head != self.root

    def modifiers(self) -> list[list[int]]:
        """The words of each modifier that can be cut. One may lie within another."""
        return [self.subtree(word) for word in self.order if self.is_modifier(word)]


def first_sentence(parse: Parse, is_fit: Callable[[Sentence], bool]) -> Sentence | None:
    roots = (word for word, head in enumerate(parse.head) if head == ROOT)
    return next(filter(is_fit, (Sentence(parse, root) for root in roots)), None)
