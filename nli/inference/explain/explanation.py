"""All that a triplet model can show of one prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from nli.corpus.labels import answer
from nli.errors import InputError
from nli.nn.batch import Text, word_spans
from nli.nn.pushes import find_pushes
from nli.nn.scoring import BUDGET
from nli.store.network import Bundle, Description
from nli.text.arrays import Arrays
from nli.text.cleaning.normalize import normalize, normalize_with_offsets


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
    pair_id: str | None = None
    not_english: bool = False  # the pair looks foreign and was read as English

    @property
    def sides(self) -> list[tuple[str, Passage, Passage]]:
        """Each passage's name, the passage, and the other one."""
        both = self.premise, self.hypothesis
        return [("premise", *both), ("hypothesis", *both[::-1])]

    def _repr_html_(self) -> str:
        from nli.inference.explain.notebook import Explanations  # which draws this class

        return Explanations([self])._repr_html_()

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


def as_typed(text: str, words: list[str]) -> list[str]:
    """The parser's words, which are in normal form, as the user wrote them in `text`."""
    if normalize(text) == text:
        return words
    normal, sources = normalize_with_offsets(text)
    return [
        text[sources[start][0] : sources[end - 1][1]] if normal[start:end] == word else word
        for word, (start, end) in zip(words, word_spans(Text(normal, words)), strict=True)
    ]


def explain(
    bundle: Bundle, arrays: Arrays, translations: Iterable[dict[str, Any]], device: torch.device
) -> Iterator[Explanation]:
    description = bundle.description
    data, arrays = description.dataset(arrays, device), description.as_read(arrays)

    def by_label(values: np.ndarray) -> dict[str, float]:
        return dict(zip(description.labels, values.tolist(), strict=True))

    def passage(text: int, pushes: np.ndarray, weights: np.ndarray) -> Passage:
        span = arrays.span(text)
        words = as_typed(arrays.texts[text], arrays.words(text))
        columns = arrays.relation[span], arrays.head[span].tolist(), words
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

    translated = iter(translations)
    for piece in data.pieces(np.arange(len(data)), BUDGET):
        batch = data.batch(piece)
        found = find_pushes(bundle.model, batch)
        assert found.output.alignment is not None
        sizes, scores = data.pair_sizes[piece], found.scores.cpu()
        pushes = np.split(found.pushes.cpu().numpy(), sizes[:, :2].T.ravel().cumsum()[:-1])
        ends = (sizes[:, 0] * sizes[:, 1]).cumsum()[:-1]
        down, up = (np.split(x.detach().cpu().numpy(), ends) for x in found.output.alignment[1:])
        for k, pair in enumerate(piece):
            p, h = pushes[k], pushes[len(piece) + k]
            yield Explanation(
                *answer(description.labels, scores[k].softmax(0).tolist()),
                premise=passage(arrays.premise[pair], p, down[k].reshape(len(p), -1)),
                hypothesis=passage(arrays.hypothesis[pair], h, up[k].reshape(len(p), -1).T),
                rest=by_label(scores[k].numpy() - p.sum(0) - h.sum(0)),
                translation=next(translated),
                alignment_of=str(description.model.shown_alignment),
            )
