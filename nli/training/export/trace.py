"""Turning the torch definition of an arcs model into an ONNX graph in float32."""

import logging
import warnings
from copy import deepcopy
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from nli.models.arcs.cells import PaddedCells
from nli.models.arcs.links import Words
from nli.models.arcs.model import Arcs
from nli.store.graph import OUTPUTS

OPSET = 20  # This is the first version of ONNX's operators that has Gelu.


class PaddedArcs(nn.Module):
    """The model `arcs`, with plain tensors as its inputs and outputs, as an export needs."""

    def __init__(self, arcs: Arcs) -> None:
        super().__init__()
        self.arcs = arcs

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the votes and the attention weights for `inputs`, from `nli.store.graph`."""
        words = Words(*(inputs[name] for name in Words._fields))
        cells = PaddedCells(**{name: inputs[name] for name in inputs if name not in Words._fields})
        votes, weights = self.arcs.votes(words, cells)
        return votes, *weights


def trace(arcs: Arcs) -> onnx.ModelProto:
    """Return the graph of `arcs`, which takes a batch of any size."""
    # Only the example's shapes matter. They all differ, so that no two are taken to be equal.
    sizes = {"words": 23, "pairs": 2, "premise_length": 7, "hypothesis_length": 5}
    axes = {name: ["words"] for name in Words._fields} | {
        "premise_words": ["pairs", "premise_length"],
        "hypothesis_words": ["pairs", "hypothesis_length"],
        "padding": ["pairs", "premise_length", "hypothesis_length"],
        "slot": ["words"],
        "position": ["words"],
    }
    example = {
        name: torch.zeros([sizes[axis] for axis in own_axes], dtype=torch.int64)
        for name, own_axes in axes.items()
    }
    example["vectors"] = torch.zeros(sizes["words"], arcs.word.in_features)
    example["padding"] = example["padding"].float()
    dimensions = {axis: Dim(axis) for axis in sizes}
    shapes = {name: dict(enumerate(map(dimensions.get, own))) for name, own in axes.items()}

    # The exporter logs and warns about its own internals, which a user can do nothing about.
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                PaddedArcs(deepcopy(arcs).cpu()).eval(),
                kwargs={"inputs": example},
                dynamic_shapes={"inputs": shapes},
                input_names=list(example),
                output_names=OUTPUTS,
                opset_version=OPSET,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    graph = program.model_proto
    # The exporter notes each node's source line, whose path would show the user's folders.
    parts: list[Any] = [graph, graph.graph, *graph.graph.node, *graph.graph.value_info]
    for part in parts:
        part.ClearField("metadata_props")
    return graph
