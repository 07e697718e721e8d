"""Converting spaCy's English trees to Universal Dependencies (UD), where content words are heads.

In spaCy's trees a preposition is the head of its object, "be" is the head of its predicate, and
each conjunct hangs from the one before it. The conversion reshapes those three constructions and
renames the relations.
"""

from nli.text.syntax.tree import ROOT, Parse

# The UD name of each of spaCy's relations whose name differs.
RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "nmod": "compound",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
NOMINAL = {"NOUN", "PROPN", "PRON", "NUM", "DET", "SYM"}
BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "s", "ai"}
# The relation of a prepositional phrase during conversion. Its final head makes it obl or nmod.
PHRASE = "phrase"


def to_universal(parse: Parse) -> Parse:
    """Return spaCy's `parse` with the heads and relations that UD would give its words."""
    tree = _Tree(parse)
    tree.flatten_coordination()
    for word in tree.bottom_up():
        tree.demote_preposition(word)
    for word in tree.bottom_up():
        tree.demote_copula(word)
    relations = [tree.universal_relation(word) for word in range(len(parse.word))]
    return parse._replace(head=tree.head, relation=relations)


class _Tree:
    """A parse that can be reshaped in place. A word is named by its position."""

    def __init__(self, parse: Parse) -> None:
        self.head, self.relation, self.pos = list(parse.head), list(parse.relation), parse.pos
        self.word = [word.lower().replace("\u2019", "'") for word in parse.word]
        # The extra list at the end, which is children[ROOT], holds the roots.
        self.children: list[list[int]] = [[] for _ in range(len(self.head) + 1)]
        for word, head in enumerate(self.head):
            self.children[head].append(word)

    def bottom_up(self) -> list[int]:
        """Return all the words, each one before its head."""
        order = list(self.children[ROOT])
        for word in order:
            order.extend(self.children[word])
        return order[::-1]

    def dependents(self, word: int, *relations: str) -> list[int]:
        """Return the dependents of `word` that have one of the `relations`, from left to right."""
        return sorted(child for child in self.children[word] if self.relation[child] in relations)

    def attach(self, word: int, head: int) -> None:
        """Make `word` a dependent of `head`."""
        self.children[self.head[word]].remove(word)
        self.children[head].append(word)
        self.head[word] = head

    def swap(self, function: int, content: int, relation: str) -> None:
        """Put a `content` word in the place of its head, which is a `function` word.

        The content word takes over the function word's head, relation and dependents, except for
        "fixed" ones. The function word hangs from it by `relation`.
        """
        self.attach(content, self.head[function])
        for child in list(self.children[function]):
            if self.relation[child] != "fixed":
                self.attach(child, content)
        self.attach(function, content)
        self.relation[content], self.relation[function] = self.relation[function], relation

    def flatten_coordination(self) -> None:
        """Hang conjuncts from the first, and conjunctions and commas from the next conjunct."""
        for word in self.bottom_up():
            conjuncts = self.dependents(word, "conj")
            if not conjuncts:
                continue
            for link in self.dependents(word, "cc", "punct"):
                later = [conjunct for conjunct in conjuncts if conjunct > link]
                if later and link > word:
                    self.attach(link, later[0])
            for conjunct in conjuncts:
                for further in self.dependents(conjunct, "conj"):
                    self.attach(further, word)

    def demote_preposition(self, word: int) -> None:
        """If `word` is a preposition with an object, make it a dependent of that object."""
        objects = self.dependents(word, "pobj", "pcomp")
        if objects and self.pos[objects[0]] == "ADP" and objects[0] == word + 1 and objects[1:]:
            self.relation[objects.pop(0)] = "fixed"  # as in "because of"
        if not objects and self.relation[word] == "prep":
            objects = self.dependents(word, PHRASE)  # as in "out of the house"
        if not objects:
            return
        content = objects[0]
        clause = self.relation[content] == "pcomp" and self.pos[content] in ("VERB", "AUX")
        self.swap(word, content, "mark" if clause else "case")
        if self.relation[content] == "agent":
            self.relation[content] = "obl:agent"
        elif self.relation[content] in ("prep", "dative", "advmod"):
            modifier = "acl" if self.pos[self.head[content]] in NOMINAL else "advcl"
            self.relation[content] = modifier if clause else PHRASE

    def demote_copula(self, word: int) -> None:
        """If `word` is a form of "be" with a predicate, make it a dependent of that predicate."""
        if self.word[word] not in BE or self.pos[word] not in ("AUX", "VERB"):
            return
        if self.dependents(word, "expl") and (existing := self.dependents(word, "attr")):
            self.relation[existing[0]] = "nsubj"  # in "there is a dog", "is" stays the head
            return
        places = [child for child in self.dependents(word, PHRASE) if child > word]
        adverbs = [child for child in self.dependents(word, "advmod") if child > word]
        if predicates := self.dependents(word, "acomp", "attr")[-1:] or places or adverbs[-1:]:
            for phrase in self.dependents(word, PHRASE):
                self.relation[phrase] = "obl"
            self.swap(word, predicates[0], "cop")

    def universal_relation(self, word: int) -> str:
        """Return the UD name of the relation of `word`, once the tree has been reshaped."""
        relation, head = self.relation[word], self.head[word]
        if head == ROOT:
            return "root"
        if relation == PHRASE:
            return "nmod" if self.pos[head] in NOMINAL else "obl"
        if relation == "aux" and self.pos[word] == "PART" and self.word[word] in ("to", "na"):
            return "mark"
        return RENAMED.get(relation, relation)
