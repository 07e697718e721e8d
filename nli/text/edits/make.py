"""Labelled pairs, made by editing real sentences, that ask what corpora seldom do."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nli.corpus.labels import ENTAILMENT
from nli.text.edits import amounts, assertion, in_place, roles, word_order
from nli.text.edits.english import finish
from nli.text.edits.pool import Contrast, NoSentence, Pool
from nli.text.syntax.tree import Parse


class Edit(NamedTuple):
    kind: str
    premise: str
    hypothesis: str
    label: str


KINDS: dict[str, Callable[[Pool], Contrast | None]] = {
    "cut": in_place.cut,
    "swap": in_place.swap,
    "adjective": in_place.move_adjective,
    "passive": roles.passive,
    "reorder": roles.reorder,
    "lift": roles.lift,
    "passage": roles.passage,
    "negation": assertion.negation,
    "embedding": assertion.embedding,
    "conjunction": assertion.conjunction,
    "number": amounts.number,
    "date": amounts.date,
    "quantifier": amounts.quantifier,
    "names": word_order.names,
    "words": word_order.words,
}


def make_edits(parses: Sequence[Parse], per_kind: int, seed: int) -> list[Edit]:
    """Up to `per_kind` distinct pairs of each kind. Each rule is tried at most once for each parse.

    Pairs come in twos that share a hypothesis: the first is entailed and the second is not.
    """
    pool = Pool(parses, seed)
    return [edit for kind in KINDS for edit in _make(kind, pool, per_kind, tries=len(parses))]


def _make(kind: str, pool: Pool, count: int, tries: int) -> list[Edit]:
    made: dict[tuple[str, str], str] = {}
    for _ in range(tries):
        if len(made) >= count:
            break
        try:
            contrast = KINDS[kind](pool)
        except NoSentence:
            continue
        if contrast is None:
            continue
        hypothesis, entailing, other = (finish(str(text)) for text in contrast[:3])
        pairs = {(entailing, hypothesis): ENTAILMENT, (other, hypothesis): contrast.label}
        if len({hypothesis, entailing, other}) == 3 and made.keys().isdisjoint(pairs):
            made |= pairs
    return [Edit(kind, *pair, label) for pair, label in made.items()][:count]
