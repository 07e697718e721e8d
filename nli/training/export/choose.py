"""Making a model's graph, in int8 if that costs almost no accuracy and otherwise in float32."""

from collections.abc import Sequence

import numpy as np

from nli.models.arcs.model import Arcs
from nli.store.description import Description
from nli.store.graph import Graph, GraphFile, batches
from nli.store.model import softmax
from nli.text.arrays import NOT_FIRST, Arrays
from nli.training.export.quantize import quantize
from nli.training.export.trace import trace

LARGEST_ACCURACY_LOSS = 0.002  # on any dev split
# A smaller dev split cannot show so small a loss, since one of its pairs counts for more.
FEWEST_DEV_PAIRS = 500
LARGEST_BATCH_EFFECT = 0.01  # on a probability, between a pair alone and the pair in a batch
SAMPLE_PAIRS = 1000  # This many pairs set the int8 scales, and test the effect of the batch.


def export_graph(
    arcs: Arcs, description: Description, train: Arrays, dev: Sequence[Arrays]
) -> GraphFile:
    """Return the fastest graph that keeps the model's accuracy.

    Args:
        arcs: The trained module.
        description: Its description.
        train: Its training pairs. A sample of them sets the scales of the int8 graph.
        dev: The labelled splits on which the int8 graph must do as well as the float32 one.
    """
    traced = trace(arcs)
    exact = GraphFile("float32", traced.SerializeToString())
    if min(map(len, dev)) < FEWEST_DEV_PAIRS:
        return exact
    sample = (inputs for _, inputs in batches(description, _sample(train)))
    fast = GraphFile("int8", quantize(traced, sample).SerializeToString())
    exact_graph, fast_graph = Graph(description, exact.content), Graph(description, fast.content)
    for split in dev:
        lost_pairs = _correct_count(exact_graph, split) - _correct_count(fast_graph, split)
        if lost_pairs > LARGEST_ACCURACY_LOSS * len(split):
            return exact
        if _batch_effect(fast_graph, _sample(split)) > LARGEST_BATCH_EFFECT:
            return exact
    return fast


def _sample(split: Arrays) -> Arrays:
    return split.select(np.random.default_rng(0).permutation(len(split))[:SAMPLE_PAIRS])


def _correct_count(graph: Graph, split: Arrays) -> int:
    predicted = graph.logits(split).argmax(1)
    return int(np.where(split.label == NOT_FIRST, predicted != 0, predicted == split.label).sum())


def _batch_effect(graph: Graph, split: Arrays) -> float:
    """Return the largest change in a probability between running a pair alone and in a batch."""
    alone = [graph.logits(split.select(slice(k, k + 1))) for k in range(len(split))]
    return float(abs(softmax(np.concatenate(alone)) - softmax(graph.logits(split))).max())
