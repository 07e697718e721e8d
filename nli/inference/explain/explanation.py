"""Explaining a model's answers. An explanation draws itself in a Jupyter notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from nli.corpus.labels import best_label_and_probabilities
from nli.inference.explain.analysis import Analysis, Passage, Selection, Triplet
from nli.store.model import Model, softmax
from nli.text.arrays import Arrays
from nli.text.cleaning.normalize import normalize, normalize_with_offsets
from nli.text.encode_pairs import TextPair
from nli.text.spans import TokenizedText, word_spans

MAX_PAIRS_IN_A_NOTEBOOK = 10
NOTEBOOK_FRAME_HEIGHT = 820  # pixels


@dataclass(frozen=True)
class Explanation(Analysis):
    """A prediction for one pair, with its trees, its alignment and each word's push.

    `Analysis` lists the attributes.
    """

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    """A list of explanations, of which a notebook draws the first few."""

    def _repr_html_(self) -> str:
        """Return the page in an iframe, which keeps its styles and script from the notebook's."""
        from nli.inference.explain.page import render_page  # Its libraries are slow to import.

        shown, title = self[:MAX_PAIRS_IN_A_NOTEBOOK], ""
        if len(shown) < len(self):
            title = f"The first {len(shown)} of {len(self):,} pairs"
        page = escape(render_page(Selection(title, shown)))
        style = f"width: 100%; height: {NOTEBOOK_FRAME_HEIGHT}px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def explain(model: Model, pairs: Sequence[TextPair]) -> Iterator[Explanation]:
    """Run `model` on each of `pairs`, and yield an explanation of its answer."""
    arrays, alignment_of, attributions = model.attributions(pairs)
    for index, (scores, pushes, alignments) in enumerate(attributions):
        texts = arrays.premise[index], arrays.hypothesis[index]
        premise, hypothesis = (
            _passage(arrays, *side, model.labels)
            for side in zip(texts, pushes, alignments, strict=True)
        )
        rest = scores - pushes[0].sum(0) - pushes[1].sum(0)
        yield Explanation(
            *best_label_and_probabilities(model.labels, softmax(scores).tolist()),
            premise=premise,
            hypothesis=hypothesis,
            rest=dict(zip(model.labels, rest.tolist(), strict=True)),
            translation={},
            alignment_of=alignment_of,
        )


def _passage(
    arrays: Arrays, text: int, pushes: np.ndarray, alignment: np.ndarray, labels: Sequence[str]
) -> Passage:
    """Return the text with this index in `arrays`, with its words' pushes and attention weights."""
    span = arrays.span(text)
    words = zip(
        arrays.relation[span].tolist(),
        arrays.head[span].tolist(),
        as_typed(arrays.texts[text], arrays.words(text)),
        pushes.tolist(),
        alignment.tolist(),
        strict=True,
    )
    triplets = [
        Triplet(
            relation=arrays.relations[relation],
            head=head if head >= 0 else None,
            dependent=word,
            push=dict(zip(labels, push, strict=True)),
            alignment=weights,
        )
        for relation, head, word, push, weights in words
    ]
    return Passage(arrays.texts[text], triplets)


def as_typed(text: str, words: list[str]) -> list[str]:
    """Return the parser's `words`, which are normalised, as the user wrote them in `text`."""
    if normalize(text) == text:
        return words
    normal, sources = normalize_with_offsets(text)
    spans = word_spans(TokenizedText(normal, words))
    return [
        text[sources[start][0] : sources[end - 1][1]] if normal[start:end] == word else word
        for word, (start, end) in zip(words, spans, strict=True)
    ]
