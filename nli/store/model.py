"""The one interface to a model, whether it predicts, is compared, teaches or is fine-tuned."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from nli.corpus.labels import LabelMap
from nli.models.base import ModelSettings
from nli.store.locate import ModelLocation
from nli.text.arrays import Arrays
from nli.text.encode_pairs import TextPair

if TYPE_CHECKING:
    from torch import Tensor, nn


class Attribution(NamedTuple):
    """How a model reached its answer to one pair.

    Attributes:
        scores: [labels] The logits, less their mean.
        pushes: For the premise and for the hypothesis, [words, labels]: how much each word adds to
            each score.
        alignments: For the premise and for the hypothesis, [words, words of the other passage]:
            each word's attention weights, which sum to 1.
    """

    scores: np.ndarray
    pushes: tuple[np.ndarray, np.ndarray]
    alignments: tuple[np.ndarray, np.ndarray]


class Attributions(NamedTuple):
    """The attributions of several pairs.

    Attributes:
        arrays: The pairs' words and trees, as the model read them.
        alignment_of: A phrase that names the layer whose attention weights are given.
        pairs: One attribution for each pair, in order.
    """

    arrays: Arrays
    alignment_of: str
    pairs: Iterator[Attribution]


class StartingPoint(NamedTuple):
    """What fine-tuning takes over from the model that it starts from.

    Attributes:
        settings: The architecture of the new model.
        relations: The dependency relations that the weights have rows for. If this is None, the
            new model takes its relations from the training data.
        vector_width: The width of the word vectors that the weights read, if they read any.
        record: The starting model's origin and licence, for the new model's card.
        encoder_layout: If the starting model is one of our folders, the subfolder in which it keeps
            the configuration and tokenizer of its pretrained transformer, if it has one.
        weights_for: Given the new network, returns the weights to copy into it, by their names.
    """

    settings: ModelSettings
    relations: list[str] | None
    vector_width: int | None
    record: dict[str, Any]
    encoder_layout: Path | None
    weights_for: Callable[["nn.Module"], dict[str, "Tensor"]]


class Model(Protocol):
    """A model that labels pairs of passages.

    Opening a model reads only its description, so that the user's pairs can be checked before any
    long wait. The weights are read by `load`, or when they are first needed.

    Attributes:
        located: The model's name and the folder that holds its files.
        name: The name to show. For a model on the hub, it includes the commit.
        kind: The architecture, such as "arcs" or "roberta".
        labels: The model's labels, in the order of its probabilities.
        output_order: For each label, its column in `logits`.
        label_map: What the user's own label words mean.
        columns: The column names of the corpus that the model was trained on, if they were unusual.
        numbered_labels: The labels that 0, 1 and so on stood for in that corpus.
        training: The record of the model's data and settings, which is empty if there is none.
        english_only: Whether the model is known to read only English.
        whole_premise_words: The longest premise that the model reads whole. A longer one is judged
            through its evidence. None means that every premise is read whole.
        asked_device: The device that the user named, such as "cuda:0", or None for the best one.
    """

    located: ModelLocation
    name: str
    kind: str
    labels: list[str]
    output_order: list[int]
    label_map: LabelMap
    columns: dict[str, str]
    numbered_labels: list[str] | None
    training: dict[str, Any]
    english_only: bool
    whole_premise_words: int | None
    asked_device: str | None

    @property
    def can_fork(self) -> bool:
        """Whether processes that are forked after `load` can share the work."""
        ...

    @property
    def is_explainable(self) -> bool:
        """Whether the model can attribute its answers to words."""
        ...

    @property
    def parameters(self) -> int:
        """The number of trained weights."""
        ...

    def load(self) -> None:
        """Read the weights and whatever else prediction needs, and download what is missing."""
        ...

    def logits(self, pairs: Sequence[TextPair], skip_too_long: bool = False) -> np.ndarray:
        """Return [pairs, labels] logits, in the order of the model's own outputs.

        Args:
            pairs: The cleaned passages.
            skip_too_long: Give a pair that is too long for the model a row of NaN. By default such
                a pair is refused. It is never cut.
        """
        ...

    def probabilities(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """Return [pairs, labels] probabilities for `pairs`, in the order of `labels`."""
        return softmax(self.logits(pairs)[:, self.output_order])

    def split_probabilities(self, arrays: Arrays) -> np.ndarray:
        """Return [pairs, labels] probabilities for `arrays`, a split that is already encoded."""
        ...

    def check_explainable(self) -> None:
        """Raise an `InputError` if the model cannot attribute its answers to words."""
        ...

    def attributions(self, pairs: Sequence[TextPair]) -> Attributions:
        """Return how each word of `pairs` contributed to the answer."""
        ...

    def starting_point(self) -> StartingPoint:
        """Return what a new model needs in order to be fine-tuned from this one."""
        ...


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities that `logits` stand for, along their last axis."""
    exponentials = np.exp(logits - logits.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)
