"""Editing rules that keep every word of a real sentence and change only the order.

Some changes of order keep the meaning, like "Rome and Paris" to "Paris and Rome". Others change
it, like "Anna sent Peter" to "Peter sent Anna". A model that only counts shared words cannot tell
the two apart.

Each public function is a rule. It draws a sentence from `sampler`, and returns a hypothesis with
one premise that entails it and one that does not, or None if the sentence does not suit the rule.
Relations such as `conj` have their Universal Dependencies names.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise

from nli.text.edits.contrast import Contrast
from nli.text.edits.english import may_corefer
from nli.text.edits.sampler import SentenceSampler
from nli.text.edits.sentence import COMMA, SentenceTree

Phrase = list[int]  # the positions of some tokens, in order
Swap = tuple[Phrase, Phrase]  # two phrases that are to change places

NAMES_AND_NUMBERS = ("PROPN", "NUM")
CONTENT_WORDS = ("NOUN", "ADJ", "VERB", "ADV")
# The relations that join several words into one name or compound, such as "New York".
COMPOUND_RELATIONS = ("compound", "flat")
# The relations between words that stand side by side in a list, or that name the same thing.
PARALLEL_RELATIONS = ("conj", "appos", *COMPOUND_RELATIONS)
# The relations by which a noun is modified.
MODIFIER_RELATIONS = ("amod", "nummod", "nmod", "nmod:poss", "acl", "acl:relcl", "appos", "advmod")
# In a sentence with one of these words, even the order of a list may matter.
ORDER_SENSITIVE_WORDS = frozenset(
    "respectively then later latter former other another also".split()
)
PLACE_OR_TIME_PREPOSITIONS = frozenset(
    "in on at during after near inside outside under behind".split()
)


def swap_names(sampler: SentenceSampler) -> Contrast | None:
    """Swap two proper names, or two numbers.

    Example:
        Sentence:        Anna sent Peter to Rome and Paris.
        Hypothesis:      Anna sent Peter to Rome and Paris.
        Entailed by:     Anna sent Peter to Paris and Rome.
        Not entailed by: Peter sent Anna to Rome and Paris.
    """
    return _reordering_contrast(sampler, NAMES_AND_NUMBERS)


def swap_words(sampler: SentenceSampler) -> Contrast | None:
    """Swap two nouns, adjectives, verbs or adverbs that have the same inflection.

    Example:
        Sentence:        Cats and dogs do not chase mice.
        Hypothesis:      Cats and dogs do not chase mice.
        Entailed by:     Dogs and cats do not chase mice.
        Not entailed by: Mice and dogs do not chase cats.
    """
    return _reordering_contrast(sampler, CONTENT_WORDS)


def _reordering_contrast(
    sampler: SentenceSampler, parts_of_speech: tuple[str, ...]
) -> Contrast | None:
    """Reorder the words of one sentence to make a hypothesis and two premises.

    The entailing premise is a paraphrase of the hypothesis. The non-entailing premise has another
    meaning, because two words that have one of the `parts_of_speech` are swapped.
    """
    sentence = sampler.editable_sentence()
    if not ORDER_SENSITIVE_WORDS.isdisjoint(sentence.text(sentence.positions).lower().split()):
        return None
    changing_swaps = list(_meaning_changing_swaps(sentence, parts_of_speech))
    paraphrases = [_apply_swap(sentence.positions, swap) for swap in _harmless_swaps(sentence)]
    paraphrases += _with_adverbial_moved(sentence)
    if not changing_swaps or not paraphrases:
        return None
    swap = sampler.choice(changing_swaps)
    hypothesis, entailing = sampler.in_random_order(sentence.positions, sampler.choice(paraphrases))
    non_entailing = sampler.choice((hypothesis, entailing))
    # A swapped sentence may sound odd. So that this does not reveal the label, half of the time
    # the swap is applied to the hypothesis and the entailing premise instead.
    if sampler.chance():
        non_entailing = _apply_swap(non_entailing, swap)
    else:
        hypothesis, entailing = _apply_swap(hypothesis, swap), _apply_swap(entailing, swap)
    return Contrast(
        sentence.text(hypothesis), sentence.text(entailing), sentence.text(non_entailing)
    )


def _apply_swap(positions: list[int], swap: Swap) -> list[int]:
    """Return `positions` with the two phrases of `swap` in each other's places."""
    first, second = swap
    # The first token of each phrase is replaced by the other phrase, and the rest by nothing.
    replacements: dict[int, Phrase] = {token: [] for token in first + second}
    replacements |= {first[0]: second, second[0]: first}
    return [new for old in positions for new in replacements.get(old, [old])]


def _meaning_changing_swaps(
    sentence: SentenceTree, parts_of_speech: tuple[str, ...]
) -> Iterator[Swap]:
    """Yield the swaps of two words that keep the sentence grammatical but change its meaning."""
    candidates = [
        token
        for token in sentence.positions
        if sentence.parts_of_speech[token] in parts_of_speech
        and sentence.relations[token] not in COMPOUND_RELATIONS
        and not sentence.dependents(token, "compound:prt")  # a verb with a particle: "pick up"
        and "-" not in sentence.with_neighbours(token)
    ]
    for first, second in combinations(candidates, 2):
        if (
            _grammatical_form(sentence, first) == _grammatical_form(sentence, second)
            and not may_corefer(sentence.words[first], sentence.words[second])
            and not _may_be_interchangeable(sentence, first, second)
        ):
            swap = _whole_compound(sentence, first), _whole_compound(sentence, second)
            if all(_is_contiguous(phrase) for phrase in swap):
                yield swap


def _harmless_swaps(sentence: SentenceTree) -> Iterator[Swap]:
    """Yield the swaps that keep the meaning.

    These exchange two items of a list, two adjectives of one noun, or two adjacent phrases of
    place or time.
    """
    for head in sentence.positions:
        yield from _list_item_swaps(sentence, head)
        adjectives = filter(sentence.is_movable_adjective, sentence.dependents(head, "amod"))
        for first_adjective, second_adjective in pairwise(adjectives):
            yield [first_adjective], [second_adjective]
        for first, second in pairwise(_place_and_time_phrases(sentence, head)):
            if first[-1] + 1 == second[0]:
                yield first, second


def _list_item_swaps(sentence: SentenceTree, head: int) -> Iterator[Swap]:
    """Yield every pair of items in the list whose first item is the word at `head`.

    The list must be as simple as "cats, dogs and mice": its items have no modifiers, and only
    commas, "and" and "or" lie between them. A list of verbs is skipped, since it often tells events
    in their order.
    """
    conjuncts = [head, *sentence.dependents(head, "conj")]
    if len(conjuncts) == 1 or sentence.parts_of_speech[head] == "VERB":
        return
    if sentence.text(sentence.dependents(conjuncts[-1], "cc")) not in ("and", "or"):
        return
    # In "a red hat and coat", a swap would pass the modifier to the other item.
    if any(sentence.dependents(conjunct, *MODIFIER_RELATIONS) for conjunct in conjuncts):
        return
    items = [_whole_compound(sentence, conjunct) for conjunct in conjuncts]
    separators = {
        sentence.words[token]
        for token in range(items[0][0], items[-1][-1])
        if not any(token in item for item in items)
    }
    if separators <= {",", "and", "or"}:
        yield from combinations(items, 2)


def _with_adverbial_moved(sentence: SentenceTree) -> Iterator[list[int]]:
    """Yield the sentence with a phrase of place or time moved from one end to the other."""
    for phrase in _place_and_time_phrases(sentence, sentence.root):
        rest = [token for token in sentence.positions if token not in phrase]
        if phrase[0] == sentence.positions[0]:
            if sentence.words[rest[0]] == ",":
                rest = rest[1:]
            yield [*rest, *phrase]
        elif phrase[-1] == sentence.positions[-1]:
            # A phrase straight after the verb is often required by it, as in "lives in Rome".
            is_apart_from_verb = phrase[0] > sentence.root + 1
            starts_with_conjunction = sentence.relations[rest[0]] == "cc"  # such as "But"
            if is_apart_from_verb and not starts_with_conjunction:
                yield [*phrase, COMMA, *rest]


def _place_and_time_phrases(sentence: SentenceTree, head: int) -> list[Phrase]:
    """Return the prepositional phrases that say where or when the action of `head` happens."""
    phrases = [
        sentence.subtree(noun)
        for noun in sentence.dependents(head, "obl")
        if sentence.preposition(noun) in PLACE_OR_TIME_PREPOSITIONS
    ]
    return [phrase for phrase in phrases if _is_contiguous(phrase)]


def _grammatical_form(sentence: SentenceTree, token: int) -> tuple[str, str, bool]:
    """Return what must match for two words to fit each other's places. A year only fits a year."""
    is_year = sentence.words[token].isdigit() and len(sentence.words[token]) == 4
    return sentence.parts_of_speech[token], sentence.features[token], is_year


def _whole_compound(sentence: SentenceTree, token: int) -> Phrase:
    """Return `token` together with the words that form one name or compound with it."""
    positions = [token]
    for part in sentence.dependents(token, *COMPOUND_RELATIONS):
        positions += sentence.subtree(part)
    return sorted(positions)


def _is_contiguous(phrase: Phrase) -> bool:
    return phrase[-1] - phrase[0] + 1 == len(phrase)


def _may_be_interchangeable(sentence: SentenceTree, first: int, second: int) -> bool:
    """Return whether swapping the words at `first` and `second` might keep the meaning."""

    def representative(token: int) -> int:
        """Return the word that heads the list, apposition or compound that `token` is part of."""
        while sentence.relations[token] in PARALLEL_RELATIONS and token != sentence.root:
            token = sentence.heads[token]
        return token

    def is_equated_with(predicate: int, subject: int) -> bool:
        """Return whether "to be" links the two, as in "Anna is the doctor"."""
        return sentence.heads[subject] == predicate and bool(sentence.dependents(predicate, "cop"))

    first, second = representative(first), representative(second)
    have_same_role = (
        sentence.heads[first] == sentence.heads[second]
        and sentence.relations[first] == sentence.relations[second]
    )
    return (
        have_same_role
        or is_equated_with(first, second)
        or is_equated_with(second, first)
        # The word's verb or preposition holds both ways, as in "A meets B" or "A is near B".
        or sentence.has_symmetric_link(first)
        or sentence.has_symmetric_link(second)
    )
