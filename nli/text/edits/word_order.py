"""Rules that keep every word of any sentence, and ask whether their order still means the same."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from nli.text.edits.english import alike
from nli.text.edits.pool import Contrast, Pool
from nli.text.edits.sentence import COMMA, Sentence

Span = list[int]
Exchange = tuple[Span, Span]
NAMES, WORDS = ("PROPN", "NUM"), ("NOUN", "ADJ", "VERB", "ADV")
JOINED = ("compound", "flat")
EQUALS = ("conj", "appos", *JOINED)  # where two words name one thing, or stand side by side
ORDERED = {"respectively", "then", "later", "latter", "former", "other", "another", "also"}
PLACING = {"in", "on", "at", "during", "after", "near", "inside", "outside", "under", "behind"}


def names(pool: Pool) -> Contrast | None:
    """Two names or two numbers change places."""
    return _contrast(pool, NAMES)


def words(pool: Pool) -> Contrast | None:
    """Two words of one part of speech and form change places."""
    return _contrast(pool, WORDS)


def _contrast(pool: Pool, parts_of_speech: tuple[str, ...]) -> Contrast | None:
    """All three sentences have the same words, and both premises differ from the hypothesis."""
    sentence = pool.any_sentence()
    if not ORDERED.isdisjoint(sentence.text(sentence.order).lower().split()):
        return None
    harmful, harmless = list(_harmful(sentence, parts_of_speech)), list(_harmless(sentence))
    orders = [_exchanged(sentence.order, each) for each in harmless] + list(_moved(sentence))
    if not harmful or not orders:
        return None
    exchange = pool.choice(harmful)
    asked, given = pool.either_way(sentence.order, pool.choice(orders))
    other = pool.choice((asked, given))
    if pool.chance():  # so that the odder sentence is no sign of the label
        other = _exchanged(other, exchange)
    else:
        asked, given = _exchanged(asked, exchange), _exchanged(given, exchange)
    return Contrast(*map(sentence.text, (asked, given, other)))


def _exchanged(order: list[int], exchange: Exchange) -> list[int]:
    one, other = exchange
    moves = {word: Span() for word in one + other} | {one[0]: other, other[0]: one}
    return [word for at in order for word in moves.get(at, [at])]


def _harmful(sentence: Sentence, parts_of_speech: tuple[str, ...]) -> Iterator[Exchange]:
    heads = [
        word
        for word in sentence.order
        if sentence.pos[word] in parts_of_speech
        and sentence.relation[word] not in JOINED
        and not sentence.under(word, "compound:prt")
        and "-" not in sentence.word[max(word - 1, 0) : word + 2]
    ]
    for one, other in combinations(heads, 2):
        if (
            _form(sentence, one) == _form(sentence, other)
            and not alike(sentence.word[one], sentence.word[other])
            and not _are_equals(sentence, one, other)
        ):
            spans = _name(sentence, one), _name(sentence, other)
            if all(map(_is_whole, spans)):
                yield spans


def _harmless(sentence: Sentence) -> Iterator[Exchange]:
    """Conjuncts, two adjectives of a noun, or two phrases that say where and when."""
    for head in sentence.order:
        conjuncts = [head, *sentence.under(head, "conj")]
        links = [sentence.text(sentence.under(each, "cc")) for each in conjuncts[1:]]
        if links and links[-1] in ("and", "or") and sentence.pos[head] != "VERB":
            spans = [_name(sentence, each) for each in conjuncts]
            between = range(spans[0][0], spans[-1][-1])
            marks = {sentence.word[at] for at in between if not any(at in x for x in spans)}
            if marks <= {",", "and", "or"} and not _is_modified(sentence, conjuncts):
                yield from combinations(spans, 2)
        adjectives = [
            [word] for word in sentence.under(head, "amod") if sentence.is_adjective(word)
        ]
        yield from pairwise(adjectives)
        for one, other in pairwise(_placings(sentence, head)):
            if one[-1] + 1 == other[0]:
                yield one, other


def _moved(sentence: Sentence) -> Iterator[list[int]]:
    """With a phrase that says where or when at the other end of the sentence."""
    for phrase in _placings(sentence, sentence.root):
        rest = [word for word in sentence.order if word not in phrase]
        if phrase[0] == sentence.order[0]:
            yield [*rest[sentence.word[rest[0]] == "," :], *phrase]
        elif phrase[-1] == sentence.order[-1] and phrase[0] > sentence.root + 1:
            yield from [] if sentence.relation[rest[0]] == "cc" else [[*phrase, COMMA, *rest]]


def _placings(sentence: Sentence, head: int) -> list[Span]:
    phrases = (x for x in sentence.under(head, "obl") if sentence.preposition(x) in PLACING)
    return list(filter(_is_whole, map(sentence.subtree, phrases)))


def _form(sentence: Sentence, word: int) -> tuple[str, str, bool]:
    is_year = sentence.word[word].isdigit() and len(sentence.word[word]) == 4
    return sentence.pos[word], sentence.features[word], is_year


def _name(sentence: Sentence, word: int) -> Span:
    """A word, with those that make one name or compound with it."""
    return sorted([word, *(x for y in sentence.under(word, *JOINED) for x in sentence.subtree(y))])


def _is_whole(span: Span) -> bool:
    return span[-1] - span[0] + 1 == len(span)


def _is_modified(sentence: Sentence, conjuncts: list[int]) -> bool:
    """Whether a modifier would pass to another conjunct, as in "a red hat and coat"."""
    modifiers = "amod", "nummod", "nmod", "nmod:poss", "acl", "acl:relcl", "appos", "advmod"
    return any(sentence.under(each, *modifiers) for each in conjuncts)


def _are_equals(sentence: Sentence, one: int, other: int) -> bool:
    """Whether the two might change places at no cost."""

    def first(word: int) -> int:
        is_later = sentence.relation[word] in EQUALS and word != sentence.root
        return first(sentence.head[word]) if is_later else word

    one, other = first(one), first(other)
    place = [(sentence.head[word], sentence.relation[word]) for word in (one, other)]
    is_said_to_be = any(
        sentence.under(a, "cop") and sentence.head[b] == a for a, b in ((one, other), (other, one))
    )
    is_alongside = sentence.is_symmetric(one) or sentence.is_symmetric(other)
    return one == other or place[0] == place[1] or is_said_to_be or is_alongside
