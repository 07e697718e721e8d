"""A generated corpus whose labels depend on syntax and are true by construction.

Pairs come as twins with the same hypothesis: one premise settles it and the other leaves it open.
In four twins of five the two premises have the same words in another order, so a model that sees
only bags of words gets at most 60% right. The splits share no content word.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from nli.corpus import lexicon
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL

Word = TypeVar("Word")

# For each split: its number of pairs, and its part of every shuffled word list.
SPLITS = {"train": (6000, 0.0, 0.64), "dev": (1000, 0.64, 0.82), "test": (1000, 0.82, 1.0)}


class Twins(NamedTuple):
    settling: str
    open: str
    hypothesis: str
    entailed: bool


class Grammar:
    """Writes twins from one split's words."""

    def __init__(self, seed: int, split: str) -> None:
        _, start, stop = SPLITS[split]
        self.random = random.Random(f"{seed} {split}")

        def share(words: Sequence[Word]) -> list[Word]:
            shuffled = random.Random(seed).sample(words, len(words))
            return shuffled[round(start * len(words)) : round(stop * len(words))]

        self.people, self.verbs = share(lexicon.PEOPLE), share(lexicon.VERBS)
        self.things, self.places = share(lexicon.THINGS), share(lexicon.PLACES)
        self.traits, self.qualities = share(lexicon.TRAITS), share(lexicon.QUALITIES)
        self.kinds = share(lexicon.KINDS)

    def modifier(self) -> Twins:
        """Which noun does the adjective belong to?"""
        negated = self._coin()
        if self._coin():
            nouns, adjective = self.random.sample(self.people, 2), self.random.choice(self.traits)
            frame = _clause("the {}", self.random.choice(self.verbs), "the {}")
        else:
            nouns = [self.random.choice(self.things), self.random.choice(self.places)]
            adjective = self.random.choice(self.qualities)
            frame = f"the {self.random.choice(self.people)} was near the {{}} in the {{}}"
        asked, other = self.random.sample(nouns, 2)
        settling, open_ = (
            frame.format(*(f"{adjective} {noun}" if noun == owner else noun for noun in nouns))
            for owner in (asked, other)
        )
        hypothesis = f"the {asked} was {'not ' if negated else ''}{adjective}"
        return Twins(settling, open_, hypothesis, not negated)

    def overlap(self) -> Twins:
        """The open premise is about another event. Only here does word overlap tell the label."""
        people, verbs = self.random.sample(self.people, 4), self.random.sample(self.verbs, 2)
        agent, patient, other, another = (f"the {noun}" for noun in people)
        passive, negated = self._coin(), self._coin()
        settling = _clause(agent, verbs[0], patient, passive)
        open_ = _clause(self.random.choice([agent, other]), verbs[1], another, passive)
        return Twins(
            settling, open_, _clause(agent, verbs[0], patient, negated=negated), not negated
        )

    def roles(self) -> Twins:
        """Who did it to whom? Either passage may be in the passive."""
        return self._event(denied=False)

    def negation(self) -> Twins:
        """The premise denies the event."""
        return self._event(denied=True)

    def hypernym(self) -> Twins:
        """The hypothesis names each party by its kind."""
        kinds, verb = self.random.sample(self.kinds, 2), self.random.choice(self.verbs)
        one, other = (f"the {self.random.choice(kind[1:])}" for kind in kinds)
        negated = self._coin()
        agent = f"no {kinds[0][0]}" if negated else _indefinite(kinds[0][0])
        hypothesis = _clause(agent, verb, _indefinite(kinds[1][0]))
        return Twins(_clause(one, verb, other), _clause(other, verb, one), hypothesis, not negated)

    def _event(self, denied: bool) -> Twins:
        agent, patient = (f"the {noun}" for noun in self.random.sample(self.people, 2))
        verb, negated = self.random.choice(self.verbs), self._coin()
        voices = self._coin(), self._coin()
        where = f" in the {self.random.choice(self.places)}" if not denied and self._coin() else ""
        return Twins(
            _clause(agent, verb, patient, voices[0], denied) + where,
            _clause(patient, verb, agent, voices[0], denied) + where,
            _clause(agent, verb, patient, voices[1], negated),
            negated == denied,
        )

    def _coin(self) -> bool:
        return self.random.random() < 0.5


def generate(seed: int) -> dict[str, list[dict[str, str]]]:
    """The rows of each split. `genre` names the phenomenon that a pair tests."""
    return {split: _rows(Grammar(seed, split), size) for split, (size, _, _) in SPLITS.items()}


def _rows(grammar: Grammar, size: int) -> list[dict[str, str]]:
    rules: list[Callable[[], Twins]] = [
        grammar.overlap,
        grammar.modifier,
        grammar.roles,
        grammar.negation,
        grammar.hypernym,
    ]
    rows: dict[tuple[str, str], dict[str, str]] = {}
    while len(rows) < size:
        rule = rules[len(rows) // 2 % len(rules)]
        twins = rule()
        if (twins.settling, twins.hypothesis) in rows:
            continue
        verdict = ENTAILMENT if twins.entailed else CONTRADICTION
        for premise, label in ((twins.settling, verdict), (twins.open, NEUTRAL)):
            rows[premise, twins.hypothesis] = {
                "premise": premise.capitalize() + ".",
                "hypothesis": twins.hypothesis.capitalize() + ".",
                "label": label,
                "genre": rule.__name__,
            }
    return list(rows.values())


def _clause(
    agent: str, verb: tuple[str, ...], patient: str, passive: bool = False, negated: bool = False
) -> str:
    base, past = verb
    if passive:
        return f"{patient} was {'not ' if negated else ''}{past} by {agent}"
    return f"{agent} {f'did not {base}' if negated else past} {patient}"


def _indefinite(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
