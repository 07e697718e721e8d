"""Running an arcs model from its ONNX graph, which needs only NumPy and ONNX Runtime.

`nli.training.export` makes the graph. Its inputs are the fields of `nli.models.arcs.links.Words`
and the arguments of `nli.models.arcs.cells.PaddedCells`, which say what each holds.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from nli.core.onnx_runtime import open_session
from nli.store.description import Description
from nli.store.model import Attribution
from nli.store.target import GRAPH
from nli.text.arrays import Arrays

OUTPUTS = ["votes", "premise_weights", "hypothesis_weights"]
WORDS_IN_A_BATCH = 512  # The arrays of a larger batch no longer fit in a core's cache.
PADDING_SCORE = -1e9  # The softmax gives exactly no weight to a cell with this score.

Inputs = dict[str, np.ndarray]


class GraphFile(NamedTuple):
    """An exported graph that is ready to be saved.

    Attributes:
        precision: The type of number in its large matrix products.
        content: The bytes of its ONNX file.
    """

    precision: Literal["float32", "int8"]
    content: bytes


def read_graph(folder: Path, description: Description) -> GraphFile | None:
    """Return the graph in the model folder `folder`, if its `description` says that it has one."""
    if description.graph is None:
        return None
    return GraphFile(description.graph, (folder / GRAPH).read_bytes())


class Graph:
    """A loaded graph. It uses one thread, so that forked workers can each run it on a core.

    Args:
        description: The model's description.
        content: The bytes of its ONNX file.
    """

    def __init__(self, description: Description, content: bytes) -> None:
        self.description, self.session = description, open_session(content)

    def logits(self, arrays: Arrays) -> np.ndarray:
        """Return [pairs, labels] logits for `arrays`. Each is the sum of a pair's votes."""
        logits = np.empty((len(arrays), len(self.description.labels)), np.float32)
        for pairs, inputs in batches(self.description, arrays):
            [votes] = self.session.run(OUTPUTS[:1], inputs)
            totals = np.add.reduceat(votes, np.flatnonzero(inputs["position"] == 0))
            logits[pairs] = totals[: len(pairs)] + totals[len(pairs) :]
        return logits

    def attributions(self, arrays: Arrays) -> Iterator[Attribution]:
        """Yield each word's vote and attention weights, for each pair of `arrays` in order."""
        by_pair = {}
        for pairs, inputs in batches(self.description, arrays):
            votes, premise_weights, hypothesis_weights = self.session.run(OUTPUTS, inputs)
            passage_starts = np.flatnonzero(inputs["position"] == 0)
            pushes = np.split(votes - votes.mean(1, keepdims=True), passage_starts[1:])
            for k, pair in enumerate(pairs):
                premise, hypothesis = pushes[k], pushes[len(pairs) + k]
                alignments = (
                    premise_weights[k, : len(premise), : len(hypothesis)],
                    hypothesis_weights[k, : len(hypothesis), : len(premise)],
                )
                scores = premise.sum(0) + hypothesis.sum(0)
                by_pair[pair] = Attribution(scores, (premise, hypothesis), alignments)
        return (by_pair[pair] for pair in range(len(arrays)))


def batches(description: Description, arrays: Arrays) -> Iterator[tuple[np.ndarray, Inputs]]:
    """Yield the indices of some pairs of `arrays`, and the inputs of the described graph for them.

    Pairs with premises of similar length go together, so that there is little padding.
    """
    arrays = description.drop_unused_syntax(arrays)
    relation_numbers = arrays.relation_numbers(description.relations)
    premise_length = arrays.length[arrays.premise]
    order = np.argsort(premise_length, kind="stable")
    words = (premise_length + arrays.length[arrays.hypothesis])[order].cumsum()
    for pairs in np.split(order, np.flatnonzero(np.diff(words // WORDS_IN_A_BATCH)) + 1):
        yield pairs, _inputs(arrays, pairs, relation_numbers)


def _inputs(arrays: Arrays, pairs: np.ndarray, relation_numbers: np.ndarray) -> Inputs:
    """List the words of the pairs' premises and then those of their hypotheses."""
    count = len(pairs)
    texts = np.concatenate([arrays.premise[pairs], arrays.hypothesis[pairs]])
    length = arrays.length[texts].astype(np.int64)
    start = length.cumsum() - length
    passage = np.arange(2 * count).repeat(length)
    index, passage_start = np.arange(len(passage)), start[passage]
    position = index - passage_start
    source = arrays.start[texts][passage] + position  # Each word's place in `arrays`.
    head = arrays.head[source]

    padded_words, is_real = [], []
    for side in slice(count), slice(count, None):
        columns, last = np.arange(length[side].max()), length[side, None] - 1
        padded_words.append(start[side, None] + np.minimum(columns, last))
        is_real.append(columns <= last)
    is_real_cell = is_real[0][:, :, None] & is_real[1][:, None]
    return {
        "vectors": arrays.vectors[arrays.word[source]],
        "relation": relation_numbers[arrays.relation[source]],
        "side": passage // count,
        "head": np.where(head < 0, index, passage_start + head),
        "before": index - (position > 0),
        "after": index + (position + 1 < length[passage]),
        "premise_words": padded_words[0],
        "hypothesis_words": padded_words[1],
        "padding": np.where(is_real_cell, np.float32(0), np.float32(PADDING_SCORE)),
        "slot": np.flatnonzero(np.concatenate([mask.ravel() for mask in is_real])),
        "position": position,
    }
