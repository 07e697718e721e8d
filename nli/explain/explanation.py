"""All that a triplet model can show of one prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nli.errors import InputError
from nli.explain.pushes import find_pushes
from nli.features.arrays import Arrays
from nli.predict.predictor import Pair, Predictor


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


def check_explainable(predictor: Predictor) -> None:
    if (name := predictor.description.model.name) != "rhd":
        raise InputError(
            f"This is a {name} model, which compares no triplets. "
            "Use `nli predict`, or train one with model.name rhd."
        )


def explain(predictor: Predictor, pairs: Iterable[Pair]) -> Iterator[Explanation]:
    check_explainable(predictor)
    labels = predictor.description.labels

    def by_label(values: np.ndarray) -> dict[str, float]:
        return dict(zip(labels, values.tolist(), strict=True))

    def passage(arrays: Arrays, text: int, pushes: np.ndarray, weights: np.ndarray) -> Passage:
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

    for prepared in predictor.prepare(pairs):
        data = predictor.dataset(prepared.arrays)
        arrays = predictor.description.as_read(prepared.arrays)
        for k, translation in enumerate(prepared.translations):
            batch = data.batch(np.array([k]))
            found, rows = find_pushes(predictor.model, batch), batch.sizes.premise_words
            assert found.output.alignment is not None
            down, up = (x.detach().view(rows, -1).cpu().numpy() for x in found.output.alignment[1:])
            pushes, scores = found.pushes.cpu().numpy(), found.scores[0].cpu()
            prediction = predictor.prediction(scores.softmax(0).tolist(), translation)
            yield Explanation(
                label=prediction.label,
                probabilities=prediction.probabilities,
                premise=passage(arrays, arrays.premise[k], pushes[:rows], down),
                hypothesis=passage(arrays, arrays.hypothesis[k], pushes[rows:], up.T),
                rest=by_label(scores.numpy() - pushes.sum(0)),
                translation=translation,
                alignment_of=predictor.description.model.shown_alignment,
            )
