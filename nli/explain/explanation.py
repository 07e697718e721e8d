"""All that a triplet model can show of one prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from nli.bundle.folder import Bundle, Description
from nli.errors import InputError
from nli.explain.pushes import find_pushes
from nli.features.arrays import Arrays


@dataclass(frozen=True)
class Triplet:
    relation: str
    head: int | None  # a position in the passage, or None for a root
    dependent: str
    push: dict[str, float]
    alignment: list[float]  # over the other passage's triplets; it sums to 1


@dataclass(frozen=True)
class Passage:
    text: str
    triplets: list[Triplet]

    def head_word(self, triplet: Triplet) -> str:
        return "ROOT" if triplet.head is None else self.triplets[triplet.head].dependent

    def name(self, triplet: Triplet) -> str:
        return f"{triplet.relation}({self.head_word(triplet)}, {triplet.dependent})"


@dataclass(frozen=True)
class Explanation:
    label: str
    probabilities: dict[str, float]
    premise: Passage
    hypothesis: Passage
    rest: dict[str, float]  # what each label's score has beyond its pushes
    translation: dict[str, Any]
    alignment_of: str  # the layer whose weights the triplets' `alignment` holds
    row: int | None = None
    gold_label: str | None = None

    @property
    def sides(self) -> list[tuple[str, Passage, Passage]]:
        """Each passage's name, the passage, and the other one."""
        both = self.premise, self.hypothesis
        return [("premise", *both), ("hypothesis", *both[::-1])]

    @property
    def largest_push(self) -> float:
        triplets = self.premise.triplets + self.hypothesis.triplets
        return max(abs(push) for triplet in triplets for push in triplet.push.values())


class Selection(NamedTuple):
    title: str
    explanations: list[Explanation]


def check_explainable(description: Description) -> None:
    if not description.model.shown_alignment:
        raise InputError(
            f"This is a {description.model.name} model, which compares no triplets. "
            "Use `nli predict`, or train one with model.name rhd or arcs."
        )


def explain(
    bundle: Bundle, arrays: Arrays, translations: Iterable[dict[str, Any]], device: torch.device
) -> Iterator[Explanation]:
    description = bundle.description
    data, arrays = description.dataset(arrays, device), description.as_read(arrays)

    def by_label(values: np.ndarray) -> dict[str, float]:
        return dict(zip(description.labels, values.tolist(), strict=True))

    def passage(text: int, pushes: np.ndarray, weights: np.ndarray) -> Passage:
        span = arrays.span(text)
        columns = arrays.relation[span], arrays.head[span].tolist(), arrays.words(text)
        triplets = [
            Triplet(
                relation=arrays.relations[relation],
                head=head if head >= 0 else None,
                dependent=word,
                push=by_label(push),
                alignment=row.tolist(),
            )
            for relation, head, word, push, row in zip(*columns, pushes, weights, strict=True)
        ]
        return Passage(arrays.texts[text], triplets)

    for k, translation in enumerate(translations):
        batch = data.batch(np.array([k]))
        found, rows = find_pushes(bundle.model, batch), batch.sizes.premise_words
        assert found.output.alignment is not None
        down, up = (x.detach().view(rows, -1).cpu().numpy() for x in found.output.alignment[1:])
        pushes, scores = found.pushes.cpu().numpy(), found.scores[0].cpu()
        yield Explanation(
            *description.answer(scores.softmax(0)),
            premise=passage(arrays.premise[k], pushes[:rows], down),
            hypothesis=passage(arrays.hypothesis[k], pushes[rows:], up.T),
            rest=by_label(scores.numpy() - pushes.sum(0)),
            translation=translation,
            alignment_of=str(description.model.shown_alignment),
        )
