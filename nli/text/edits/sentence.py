"""A parsed sentence, with the tests that say which of its parts a rule may delete or move.

Relations and parts of speech have their Universal Dependencies names, such as `nsubj` (subject),
`amod` (adjective of a noun), `obl` and `nmod` (prepositional phrase of a verb and of a noun), and
`case` (preposition).
"""

from collections.abc import Callable, Iterable

from nli.text.edits import word_lists
from nli.text.edits.english import verb_lemma
from nli.text.syntax.tree import ROOT, Parse

# A comma is appended to every sentence's `words`, so a rule can insert one by using this position.
COMMA = -1
EDITABLE_LENGTHS = range(3, 41)  # in tokens
# Apart from words and numbers, only these tokens are allowed. Others, such as quotation marks,
# cannot be joined back into text without guessing where the spaces go.
ALLOWED_MARKS = (",", "-", "'s", "'re", "'m", "'ve")
# The relations of the words that stand before a noun in its phrase.
PRENOMINAL_RELATIONS = ("det", "amod", "compound", "nummod", "nmod:poss")


class SentenceTree:
    """The dependency tree of one sentence in a parsed text.

    A token is identified by its position in the whole text, which may have several sentences. A
    rule edits a sentence by building a new list of positions and passing it to `text`.

    Args:
        parse: The parse of the whole text.
        root: The position of this sentence's root.

    Attributes:
        positions: The positions of the sentence's tokens, in order, without a final "." or "!".
        words: The token at each position. The sentence's first word is put in lower case, unless
            it is a name or "I", so that it can be moved.
        heads: The position of each token's head, or `ROOT`.
        relations: The relation of each token to its head.
        parts_of_speech: Each token's part of speech, such as "NOUN".
        features: Each token's morphological features, such as "Number=Plur".
        children: The positions of the dependents of each token that has any.
    """

    def __init__(self, parse: Parse, root: int) -> None:
        self.root = root
        self.words = [*parse.word, ","]
        self.heads = parse.head
        self.relations = parse.relation
        self.parts_of_speech = parse.pos
        self.features = parse.features
        self.children: dict[int, list[int]] = {}
        for token, head in enumerate(parse.head):
            self.children.setdefault(head, []).append(token)
        self.positions = self.subtree(root)
        if self.words[self.positions[-1]] in (".", "!"):
            self.positions.pop()
        if self.positions:
            first = self.positions[0]
            if self.parts_of_speech[first] != "PROPN" and self.words[first] != "I":
                self.words[first] = self.words[first].lower()

    def dependents(self, token: int, *relations: str) -> list[int]:
        """Return the positions of the dependents of `token` that have one of the `relations`."""
        children = self.children.get(token, ())
        return [child for child in children if self.relations[child] in relations]

    def subtree(self, token: int) -> list[int]:
        """Return the positions of `token` and of everything below it in the tree, in order."""
        members = [token]
        for member in members:  # the list grows as it is read
            members.extend(self.children.get(member, ()))
        return sorted(members)

    def text(self, positions: Iterable[int]) -> str:
        """Return the tokens at `positions`, joined by spaces."""
        return " ".join(self.words[token] for token in positions)

    def preposition(self, noun: int) -> str:
        """Return the preposition that introduces `noun`, in lower case, or "" if it has none."""
        return self.text(self.dependents(noun, "case")).lower()

    def is_plural(self, noun: int) -> bool:
        """Return whether the token at position `noun` is plural."""
        return "Number=Plur" in self.features[noun]

    def has_symmetric_link(self, noun: int) -> bool:
        """Return whether the verb or preposition that governs `noun` holds in both directions.

        "A meets B" and "A is next to B" stay true when A and B are swapped. "By" is symmetric
        when it means "near", but not when it marks the agent of a passive.
        """
        head_word = self.words[self.heads[noun]]
        links = [*self.preposition(noun).split(), head_word, verb_lemma(head_word)]
        is_passive_agent = self.relations[noun] == "obl:agent"
        return not is_passive_agent and not word_lists.SYMMETRIC_LINKS.isdisjoint(links)

    def is_editable(self) -> bool:
        """Return whether this is a statement of moderate length that was parsed cleanly.

        It must have no unusual punctuation, no interjection, and no word whose relation the
        parser left undetermined (`dep`).
        """
        words = [self.words[token] for token in self.positions]
        return (
            len(words) in EDITABLE_LENGTHS
            and all(word.replace("-", "").isalnum() or word in ALLOWED_MARKS for word in words)
            and not any(self.relations[token] in ("dep", "discourse") for token in self.positions)
        )

    def is_safe_to_shorten(self) -> bool:
        """Return whether the sentence is editable, and stays true when a modifier is deleted.

        "An old man runs" entails "A man runs", but that fails after a word like "no" or "if", and
        with a superlative. Sentences with a word in capitals are also refused.
        """
        words = [self.words[token] for token in self.positions]
        return (
            self.is_editable()
            and not any(word.lower() in word_lists.BLOCKS_DELETION for word in words)
            and not any(word.isupper() and len(word) > 1 for word in words)
            and not any("Degree=Sup" in self.features[token] for token in self.positions)
        )

    def base_noun_phrase(self, noun: int) -> list[int]:
        """Return the positions from the start of the phrase of `noun` up to the noun itself.

        In "the old man with a hat", these are the positions of "the old man".
        """
        premodifiers = self.dependents(noun, *PRENOMINAL_RELATIONS)
        starts = [self.subtree(premodifier)[0] for premodifier in premodifiers]
        return list(range(min([noun, *starts]), noun + 1))

    def is_movable_adjective(self, token: int) -> bool:
        """Return whether `token` is a descriptive adjective that stands alone before its noun.

        "Red" in "a red hat" is one. It is not in "a red and white hat" or "a red-hot pan".
        """
        return (
            self.relations[token] == "amod"
            and self.parts_of_speech[token] == "ADJ"
            and token < self.heads[token]
            and token not in self.children
            and self.words[token].lower() not in word_lists.UNMOVABLE_ADJECTIVES
            and {"-", ",", "and"}.isdisjoint(self.with_neighbours(token))
        )

    def with_neighbours(self, token: int) -> list[str]:
        """Return the word at position `token`, together with the words on either side of it."""
        return self.words[max(token - 1, 0) : token + 2]

    def is_optional_modifier(self, token: int) -> bool:
        """Return whether `token` heads a phrase that the sentence is grammatical without."""
        head, relation = self.heads[token], self.relations[token]
        if token < head or head == ROOT:
            return self.is_movable_adjective(token)
        if relation in ("nmod", "obl"):  # a prepositional phrase
            # Straight after a verb or an adjective it is often required, as in "looks at a dog".
            may_be_required = relation == "obl" and self.subtree(token)[0] == head + 1
            preposition_words = self.preposition(token).split()
            if may_be_required or not preposition_words:
                return False
            return {"of", "to"}.isdisjoint(preposition_words)
        if relation == "advcl":  # an adverbial clause, such as "while a dog watches"
            return self.text(self.dependents(token, "mark")) in ("while", "as")
        if relation == "advmod":  # an adverb, such as "outdoors"
            return self.words[token] in word_lists.PLACE_ADVERBS and token not in self.children
        # A clause that modifies a noun. On the root of a caption, such as "A man riding a horse",
        # it is the main content, so it stays.
        return relation in ("acl", "acl:relcl") and head != self.root

    def optional_modifiers(self) -> list[list[int]]:
        """Return the positions of each phrase that can be deleted. One may lie inside another."""
        return [self.subtree(token) for token in self.positions if self.is_optional_modifier(token)]


def first_sentence(
    parse: Parse, is_suitable: Callable[[SentenceTree], bool]
) -> SentenceTree | None:
    """Return the first sentence in `parse` that passes the test `is_suitable`, if any does."""
    for token, head in enumerate(parse.head):
        if head == ROOT and is_suitable(sentence := SentenceTree(parse, token)):
            return sentence
    return None
