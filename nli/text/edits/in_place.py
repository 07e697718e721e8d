"""Editing rules that delete or swap a few words of a real sentence, and keep the rest as written.

Each public function is a rule. It draws a sentence from `sampler`, and returns a hypothesis with
one premise that entails it and one that does not, or None if the sentence does not suit the rule.
Lists of integers are positions of tokens in the sentence.
"""

from itertools import permutations

from nli.corpus.labels import NEUTRAL
from nli.text.edits.contrast import Contrast
from nli.text.edits.english import may_corefer
from nli.text.edits.sampler import SentenceSampler
from nli.text.edits.sentence import COMMA, SentenceTree

# The Universal Dependencies relations of the nouns that the subject may be swapped with.
SWAPPABLE_RELATIONS = ("obj", "iobj", "obl", "obl:agent", "nmod", "nsubj")


def cut_modifiers(sampler: SentenceSampler) -> Contrast | None:
    """Delete modifiers, to test whether the premise has the one that the hypothesis keeps.

    Of three modifiers, the hypothesis keeps one. Each premise keeps two, so that length does not
    reveal the label.

    Example:
        Sentence:      An old man paints a red fence with a small brush.
        Hypothesis:    A man paints a fence with a small brush.
        Entailed by:   A man paints a red fence with a small brush.
        Neutral given: An old man paints a red fence with a brush.
    """
    sentence = sampler.shortenable_sentence()
    modifiers = sentence.optional_modifiers()
    non_overlapping: list[list[int]] = []
    for modifier in sampler.sample(modifiers, len(modifiers)):
        if all(set(modifier).isdisjoint(chosen) for chosen in non_overlapping):
            non_overlapping.append(modifier)
    # The hypothesis keeps only `tested`. One premise lacks `tested`, and the other lacks `decoy`.
    for tested, decoy, in_both_premises in permutations(non_overlapping[:4], 3):
        similar_length = abs(len(tested) - len(decoy)) <= len(tested) // 3
        if similar_length and not _is_repeated(sentence, tested[-1]):
            hypothesis = sentence.text(_without(sentence.positions, decoy + in_both_premises))
            entailing = sentence.text(_without(sentence.positions, decoy))
            non_entailing = sentence.text(_without(sentence.positions, tested))
            return Contrast(hypothesis, entailing, non_entailing, NEUTRAL)
    return None


def swap_subject(sampler: SentenceSampler) -> Contrast | None:
    """Swap the subject with a later noun, to test who does what to whom.

    Example:
        Sentence:        A tall man follows a dog.
        Hypothesis:      A man follows a dog.
        Entailed by:     A tall man follows a dog.
        Not entailed by: A dog follows a tall man.
    """
    sentence = sampler.shortenable_sentence()
    subjects = sentence.dependents(sentence.root, "nsubj", "nsubj:pass")
    subject = subjects[0] if subjects else sentence.root  # a caption's root is its main noun
    has_copula = sentence.dependents(sentence.root, "cop")  # as in "the man is a doctor"
    if has_copula or not _is_swappable_noun(sentence, subject):
        return None
    candidates = [
        noun
        for noun in sentence.positions
        if noun > subject
        and sentence.relations[noun] in SWAPPABLE_RELATIONS
        and sentence.is_plural(noun) == sentence.is_plural(subject)  # so the verb still agrees
        and _is_swappable_noun(sentence, noun)
        and not sentence.has_symmetric_link(noun)
        and not may_corefer(sentence.words[noun], sentence.words[subject])
    ]
    if not candidates:
        return None
    noun = sampler.choice(candidates)
    deletable = [
        modifier
        for modifier in sentence.optional_modifiers()
        if noun not in modifier and subject not in modifier
    ]
    deleted = sampler.choice(deletable) if deletable and sampler.chance(0.7) else []
    subject_phrase = sentence.base_noun_phrase(subject)
    noun_phrase = sentence.base_noun_phrase(noun)
    return _swap_contrast(sampler, sentence, subject_phrase, noun_phrase, deleted)


def swap_adjectives(sampler: SentenceSampler) -> Contrast | None:
    """Swap the adjectives of two nouns, to test which noun each adjective describes.

    Example:
        Sentence:        An old man paints with a small brush.
        Hypothesis:      A man paints with a small brush.
        Entailed by:     An old man paints with a small brush.
        Not entailed by: A small man paints with an old brush.
    """
    sentence = sampler.shortenable_sentence()
    adjectives = [
        token
        for token in sentence.positions
        if sentence.is_movable_adjective(token) and not _is_repeated(sentence, token)
    ]
    if len(adjectives) < 2:
        return None
    first, second = sampler.sample(adjectives, 2)
    if may_corefer(sentence.words[sentence.heads[first]], sentence.words[sentence.heads[second]]):
        return None
    return _swap_contrast(sampler, sentence, [first], [second], deleted=[first])


def _swap_contrast(
    sampler: SentenceSampler,
    sentence: SentenceTree,
    first: list[int],
    second: list[int],
    deleted: list[int],
) -> Contrast:
    """Build two premises that differ by a swap, and a hypothesis that agrees with one of them.

    Args:
        sampler: The source of random choices.
        sentence: The sentence to edit.
        first: The positions of one phrase to swap.
        second: The positions of the phrase to swap it with.
        deleted: The positions to leave out of the hypothesis.
    """

    def swap(positions: list[int]) -> list[int]:
        # Shrink each phrase to its last token, then put the whole other phrase in that place.
        shrunk = _without(positions, first[:-1] + second[:-1])
        replacements = {first[-1]: second, second[-1]: first}
        return [new for old in shrunk for new in replacements.get(old, [old])]

    premise = hypothesis = sentence.positions
    # Often move a phrase harmlessly too, so that a change of word order does not reveal the label.
    if sampler.chance(0.6):
        premise, hypothesis = sampler.in_random_order(premise, _front_last_phrase(sentence))
    # A swapped sentence may sound odd, so it is the entailing premise half of the time.
    if sampler.chance():
        hypothesis, entailing, non_entailing = swap(hypothesis), swap(premise), premise
    else:
        entailing, non_entailing = premise, swap(premise)
    return Contrast(
        sentence.text(_without(hypothesis, deleted)),
        sentence.text(entailing),
        sentence.text(non_entailing),
    )


def _front_last_phrase(sentence: SentenceTree) -> list[int]:
    """Move the main verb's final phrase to the front, as in "With a brush, a man paints a fence".

    If the sentence does not end in a phrase that can move, its positions are returned unchanged.
    """
    adverbials = sentence.dependents(sentence.root, "obl", "advcl")
    if adverbials:
        last = adverbials[-1]
        phrase = _without(sentence.subtree(last), sentence.dependents(last, "punct")[:1])
        if sentence.is_optional_modifier(last) and phrase[-1:] == sentence.positions[-1:]:
            return [*phrase, COMMA, *_without(sentence.positions, phrase)]
    return sentence.positions


def _without(positions: list[int], removed: list[int]) -> list[int]:
    return [token for token in positions if token not in removed]


def _is_repeated(sentence: SentenceTree, token: int) -> bool:
    """Return whether the word at `token` occurs again in the sentence, even inside another word."""
    return sentence.text(sentence.positions).lower().count(sentence.words[token].lower()) > 1


def _is_swappable_noun(sentence: SentenceTree, noun: int) -> bool:
    """Return whether `noun` is a common noun that can be moved with just the words before it.

    That excludes the first noun of "a man and a dog", both nouns of "a cup of tea", and a singular
    noun with no determiner, as in "in front" or "at night".
    """
    noun_and_modifiers = [noun, *sentence.dependents(noun, "nmod")]
    return (
        sentence.parts_of_speech[noun] == "NOUN"
        and (sentence.is_plural(noun) or bool(sentence.dependents(noun, "det")))
        and not sentence.dependents(noun, "conj")
        and not any(sentence.preposition(token) == "of" for token in noun_and_modifiers)
    )
