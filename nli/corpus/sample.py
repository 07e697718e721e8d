"""Generates the sample corpus, whose labels depend on syntax and are true by construction.

The sample lets the pipeline run without a download. Its pairs are generated two at a time, with
the same hypothesis: one premise entails or contradicts the hypothesis, and the other is neutral.
For example, "The cook helped the guest" entails "The guest was helped by the cook", but "The guest
helped the cook" does not.

In four of the five templates the two premises have the same words in a different order, so a
bag-of-words model can get at most 60% right. The splits share no content word, so a model cannot
succeed by memorising words.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from nli.corpus import lexicon
from nli.corpus.labels import CONTRADICTION, ENTAILMENT, NEUTRAL

Entry = TypeVar("Entry")  # An item of a word list: a word, or a tuple of related words.

# For each split: its number of pairs, and the start and end of its slice of every shuffled word
# list, as fractions of the list's length.
SPLITS = {"train": (6000, 0.0, 0.64), "dev": (1000, 0.64, 0.82), "test": (1000, 0.82, 1.0)}


class ContrastingPremises(NamedTuple):
    """A hypothesis with two premises, from which two pairs with different labels are made.

    Attributes:
        decisive_premise: A premise that entails or contradicts the hypothesis.
        neutral_premise: A premise that does neither.
        hypothesis: The hypothesis of both pairs.
        entailed: True if the decisive premise entails the hypothesis, and False if it contradicts.
    """

    decisive_premise: str
    neutral_premise: str
    hypothesis: str
    entailed: bool


class SentenceTemplates:
    """Generates random examples from the words of one split. Each public method is a template.

    Args:
        seed: The random seed. It must be the same for all splits, or their words would overlap.
        split: The name of the split, a key of `SPLITS`.
    """

    def __init__(self, seed: int, split: str) -> None:
        _, start, stop = SPLITS[split]
        self.random = random.Random(f"{seed} {split}")

        def slice_for_split(entries: Sequence[Entry]) -> list[Entry]:
            shuffled = random.Random(seed).sample(entries, len(entries))
            return shuffled[round(start * len(entries)) : round(stop * len(entries))]

        self.people = slice_for_split(lexicon.PEOPLE)
        self.verbs = slice_for_split(lexicon.VERBS)
        self.things = slice_for_split(lexicon.THINGS)
        self.places = slice_for_split(lexicon.PLACES)
        self.person_adjectives = slice_for_split(lexicon.PERSON_ADJECTIVES)
        self.thing_adjectives = slice_for_split(lexicon.THING_ADJECTIVES)
        self.categories = slice_for_split(lexicon.CATEGORIES)

    def modifier(self) -> ContrastingPremises:
        """Return an example whose label depends on which of two nouns an adjective modifies."""
        negated = self._flip_coin()
        if self._flip_coin():
            nouns = self.random.sample(self.people, 2)
            adjective = self.random.choice(self.person_adjectives)
            frame = _clause("the {}", self.random.choice(self.verbs), "the {}")
        else:
            nouns = [
                self.random.choice(self.things),
                self.random.choice(self.places),
            ]
            adjective = self.random.choice(self.thing_adjectives)
            frame = f"the {self.random.choice(self.people)} was near the {{}} in the {{}}"

        def premise(modified_noun: str) -> str:
            phrases = [f"{adjective} {noun}" if noun == modified_noun else noun for noun in nouns]
            return frame.format(*phrases)

        subject, other_noun = self.random.sample(nouns, 2)
        hypothesis = f"the {subject} was {'not ' if negated else ''}{adjective}"
        return ContrastingPremises(premise(subject), premise(other_noun), hypothesis, not negated)

    def overlap(self) -> ContrastingPremises:
        """Return an example whose neutral premise describes a different event in other words.

        This is the only template in which word overlap reveals the label.
        """
        people, verbs = self.random.sample(self.people, 4), self.random.sample(self.verbs, 2)
        agent, patient, other_agent, other_patient = (f"the {noun}" for noun in people)
        passive, negated = self._flip_coin(), self._flip_coin()
        neutral_agent = self.random.choice([agent, other_agent])
        return ContrastingPremises(
            decisive_premise=_clause(agent, verbs[0], patient, passive),
            neutral_premise=_clause(neutral_agent, verbs[1], other_patient, passive),
            hypothesis=_clause(agent, verbs[0], patient, negated=negated),
            entailed=not negated,
        )

    def roles(self) -> ContrastingPremises:
        """Return an example whose label depends on who did what to whom, active or passive."""
        return self._swapped_roles(premise_negated=False)

    def negation(self) -> ContrastingPremises:
        """Return an example like those of `roles`, but with negated premises."""
        return self._swapped_roles(premise_negated=True)

    def hypernym(self) -> ContrastingPremises:
        """Return an example whose hypothesis uses more general nouns, such as dog for poodle."""
        categories, verb = self.random.sample(self.categories, 2), self.random.choice(self.verbs)
        agent_category, patient_category = (name for name, *_ in categories)
        agent, patient = (f"the {self.random.choice(members)}" for _, *members in categories)
        negated = self._flip_coin()
        general_agent = f"no {agent_category}" if negated else _with_article(agent_category)
        return ContrastingPremises(
            decisive_premise=_clause(agent, verb, patient),
            neutral_premise=_clause(patient, verb, agent),
            hypothesis=_clause(general_agent, verb, _with_article(patient_category)),
            entailed=not negated,
        )

    def _swapped_roles(self, premise_negated: bool) -> ContrastingPremises:
        """Return an example whose neutral premise swaps the agent and the patient."""
        agent, patient = (f"the {noun}" for noun in self.random.sample(self.people, 2))
        verb, hypothesis_negated = self.random.choice(self.verbs), self._flip_coin()
        premise_passive, hypothesis_passive = self._flip_coin(), self._flip_coin()
        # A negated premise gets no location, since the event could then have happened elsewhere.
        location = ""
        if not premise_negated and self._flip_coin():
            location = f" in the {self.random.choice(self.places)}"
        decisive = _clause(agent, verb, patient, premise_passive, premise_negated)
        neutral = _clause(patient, verb, agent, premise_passive, premise_negated)
        return ContrastingPremises(
            decisive_premise=decisive + location,
            neutral_premise=neutral + location,
            hypothesis=_clause(agent, verb, patient, hypothesis_passive, hypothesis_negated),
            entailed=hypothesis_negated == premise_negated,
        )

    def _flip_coin(self) -> bool:
        return self.random.random() < 0.5


def generate(seed: int) -> dict[str, list[dict[str, str]]]:
    """Return the rows of each split of the sample corpus, generated with the random `seed`.

    Each row has `premise`, `hypothesis`, `label` and `genre`. The genre is the name of the template
    that made the pair, and so names the phenomenon that the pair tests.
    """
    return {
        split: _generate_rows(SentenceTemplates(seed, split), size)
        for split, (size, _, _) in SPLITS.items()
    }


def _generate_rows(templates: SentenceTemplates, size: int) -> list[dict[str, str]]:
    """Generate `size` distinct pairs, two at a time, using each template in turn."""
    rotation: list[Callable[[], ContrastingPremises]] = [
        templates.overlap,
        templates.modifier,
        templates.roles,
        templates.negation,
        templates.hypernym,
    ]
    rows: dict[tuple[str, str], dict[str, str]] = {}
    while len(rows) < size:
        template = rotation[len(rows) // 2 % len(rotation)]
        decisive_premise, neutral_premise, hypothesis, entailed = template()
        if (decisive_premise, hypothesis) in rows:
            continue
        decisive_label = ENTAILMENT if entailed else CONTRADICTION
        for premise, label in ((decisive_premise, decisive_label), (neutral_premise, NEUTRAL)):
            rows[premise, hypothesis] = {
                "premise": premise.capitalize() + ".",
                "hypothesis": hypothesis.capitalize() + ".",
                "label": label,
                "genre": template.__name__,
            }
    return list(rows.values())


def _clause(
    agent: str, verb: tuple[str, ...], patient: str, passive: bool = False, negated: bool = False
) -> str:
    """Return a clause in the past tense in which `agent` does `verb` to `patient`."""
    base_form, past_form = verb
    if passive:
        return f"{patient} was {'not ' if negated else ''}{past_form} by {agent}"
    if negated:
        return f"{agent} did not {base_form} {patient}"
    return f"{agent} {past_form} {patient}"


def _with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
