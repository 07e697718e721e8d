"""The data of an explanation, which the terminal and the HTML page both show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Triplet:
    """One word with its place in the dependency tree: (relation, head, dependent).

    Attributes:
        relation: The dependency relation between the word and its head, such as "nsubj".
        head: The position of the head in the passage, or None if the word is a root.
        dependent: The word itself, as the user wrote it.
        push: How much the word, in its context, adds to each label's score. A score is the label's
            logit minus the mean of all logits. `nli.nn.pushes` says how pushes are computed.
        alignment: The word's attention weight on each word of the other passage. They sum to 1.
    """

    relation: str
    head: int | None
    dependent: str
    push: dict[str, float]
    alignment: list[float]


@dataclass(frozen=True)
class Passage:
    """A premise or a hypothesis.

    Attributes:
        text: The passage as it was given, apart from its white space.
        triplets: One triplet for each word, in order.
    """

    text: str
    triplets: list[Triplet]

    def head_word(self, triplet: Triplet) -> str:
        """Return the word that is the head of `triplet`, or "ROOT"."""
        return "ROOT" if triplet.head is None else self.triplets[triplet.head].dependent

    def name(self, triplet: Triplet) -> str:
        """Return `triplet` in the usual notation, such as "nsubj(runs, dog)"."""
        return f"{triplet.relation}({self.head_word(triplet)}, {triplet.dependent})"


@dataclass(frozen=True)
class Analysis:
    """A prediction for one pair, with the part that each word played in it.

    Attributes:
        label: The most probable label.
        probabilities: The probability of each label.
        premise: The premise and its words.
        hypothesis: The hypothesis and its words.
        rest: The part of each label's score that no word's push accounts for.
        translation: If the pair was translated, its English text and any fault that was found.
        alignment_of: A phrase that names the layer whose attention weights the triplets hold.
        row: The pair's row in its file.
        gold_label: The label that the file gives the pair.
        pair_id: The id that the file gives the pair.
        not_english: Whether the pair does not look like English, but was read as English.
    """

    label: str
    probabilities: dict[str, float]
    premise: Passage
    hypothesis: Passage
    rest: dict[str, float]
    translation: dict[str, Any]
    alignment_of: str
    row: int | None = None
    gold_label: str | None = None
    pair_id: str | None = None
    not_english: bool = False

    @property
    def sides(self) -> list[tuple[str, Passage, Passage]]:
        """A tuple (name, passage, other passage) for the premise, and one for the hypothesis."""
        return [
            ("premise", self.premise, self.hypothesis),
            ("hypothesis", self.hypothesis, self.premise),
        ]

    @property
    def largest_push(self) -> float:
        """The largest absolute push of any word on any label."""
        triplets = self.premise.triplets + self.hypothesis.triplets
        return max(abs(push) for triplet in triplets for push in triplet.push.values())


class Selection(NamedTuple):
    """Several pairs that are shown together.

    Attributes:
        title: A sentence that says how they were chosen. It may be empty.
        explanations: The pairs, in the order to show them.
    """

    title: str
    explanations: Sequence[Analysis]
