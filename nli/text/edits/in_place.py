"""Rules that cut and move the words of a real sentence, and leave the rest as it was written."""

from itertools import permutations

from nli.corpus.labels import NEUTRAL
from nli.text.edits.english import alike
from nli.text.edits.pool import Contrast, Pool
from nli.text.edits.sentence import COMMA, Sentence

ROLES = ("obj", "iobj", "obl", "obl:agent", "nmod", "nsubj")


def cut(pool: Pool) -> Contrast | None:
    """Of three modifiers the hypothesis keeps one. Each premise keeps two, so neither is longer."""
    sentence = pool.sentence()
    modifiers = sentence.modifiers()
    apart: list[list[int]] = []
    for modifier in pool.sample(modifiers, len(modifiers)):
        if not any({*modifier} & {*other} for other in apart):
            apart.append(modifier)
    for asked, rival, spare in permutations(apart[:4], 3):
        if abs(len(asked) - len(rival)) <= len(asked) // 3 and not _is_repeated(sentence, asked):
            versions = (_without(sentence.order, gone) for gone in (rival + spare, rival, asked))
            hypothesis, entailing, other = map(sentence.text, versions)
            return Contrast(hypothesis, entailing, other, NEUTRAL)
    return None


def swap(pool: Pool) -> Contrast | None:
    """The subject changes places with another noun."""
    sentence = pool.sentence()
    subject = next(iter(sentence.under(sentence.root, "nsubj", "nsubj:pass")), sentence.root)
    if not _is_movable(sentence, subject) or sentence.under(sentence.root, "cop"):
        return None
    nouns = [
        noun
        for noun in sentence.order
        if noun > subject
        and sentence.relation[noun] in ROLES
        and sentence.is_plural(noun) == sentence.is_plural(subject)  # so the verb still agrees
        and _is_movable(sentence, noun)
        and not sentence.is_symmetric(noun)
        and not alike(sentence.word[noun], sentence.word[subject])
    ]
    if not nouns:
        return None
    noun = pool.choice(nouns)
    spare = [each for each in sentence.modifiers() if noun not in each and subject not in each]
    gone = pool.choice(spare) if spare and pool.chance(0.7) else []
    return _exchange(pool, sentence, sentence.core(subject), sentence.core(noun), gone)


def move_adjective(pool: Pool) -> Contrast | None:
    """Two nouns trade adjectives."""
    sentence = pool.sentence()
    adjectives = [word for word in sentence.order if sentence.is_adjective(word)]
    adjectives = [word for word in adjectives if not _is_repeated(sentence, [word])]
    if len(adjectives) < 2:
        return None
    one, other = pool.sample(adjectives, 2)
    if alike(sentence.word[sentence.head[one]], sentence.word[sentence.head[other]]):
        return None
    return _exchange(pool, sentence, [one], [other], gone=[one])


def _exchange(
    pool: Pool, sentence: Sentence, one: list[int], other: list[int], gone: list[int]
) -> Contrast:
    """The odder sentence is the entailing premise as often as not."""

    def say(order: list[int], exchanged: bool, gone: list[int]) -> str:
        moves = {one[-1]: other, other[-1]: one} if exchanged else {}
        order = _without(order, one[:-1] + other[:-1]) if exchanged else order
        return sentence.text(_without([w for at in order for w in moves.get(at, [at])], gone))

    given, asked = sentence.order, sentence.order
    if pool.chance(0.6):  # so that a change of order is no sign of the label
        given, asked = pool.either_way(sentence.order, _fronted(sentence))
    odd = pool.chance()
    return Contrast(say(asked, odd, gone), say(given, odd, []), say(given, not odd, []))


def _fronted(sentence: Sentence) -> list[int]:
    """The order with the verb's last phrase first, if it has one that can move."""
    for word in sentence.under(sentence.root, "obl", "advcl")[-1:]:
        phrase = _without(sentence.subtree(word), sentence.under(word, "punct")[:1])
        if sentence.is_modifier(word) and phrase[-1:] == sentence.order[-1:]:
            return [*phrase, COMMA, *_without(sentence.order, phrase)]
    return sentence.order


def _without(order: list[int], gone: list[int]) -> list[int]:
    return [word for word in order if word not in gone]


def _is_repeated(sentence: Sentence, part: list[int]) -> bool:
    return sentence.text(sentence.order).lower().count(sentence.word[part[-1]].lower()) > 1


def _is_movable(sentence: Sentence, noun: int) -> bool:
    """Not a conjunct, nor either side of "of", nor the bare noun of "in front" or "at night"."""
    phrases = [noun, *sentence.under(noun, "nmod")]
    return (
        sentence.pos[noun] == "NOUN"
        and (sentence.is_plural(noun) or bool(sentence.under(noun, "det")))
        and not sentence.under(noun, "conj")
        and not any(sentence.preposition(each) == "of" for each in phrases)
    )
