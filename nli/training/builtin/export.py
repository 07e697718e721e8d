"""Writing the built-in parser's network as ONNX graphs that multiply in 8-bit integers.

Every scale is fixed at export, so that a text's tree does not depend on the rest of its batch.
Weights have 7 bits, since processors with AVX2 but no VNNI add pairs of products in 16 bits, which
full 8-bit weights would overflow.
"""

import copy
import io
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from nli.core.files import replacing
from nli.training.builtin.fit import Lexicon, batch_loss
from nli.training.builtin.network import WIDTH, ParserNetwork, with_neighbours
from nli.training.builtin.treebank import TreeBatch

MAX_WEIGHT = 63
CLIPPED_FRACTION = 1e-5  # of a layer's inputs, at either end of their range
OPSET = 17


class _Quantize(torch.autograd.Function):
    """ONNX's QuantizeLinear, to unsigned bytes."""

    @staticmethod
    def forward(_: Any, values: Tensor, scale: Tensor, zero: Tensor) -> Tensor:
        return ((values / scale).round() + zero).clamp(0, 255).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, values: Any, scale: Any, zero: Any) -> Any:
        output = graph.op("QuantizeLinear", values, scale, zero)
        return output.setType(values.type().with_dtype(torch.uint8))


class _IntegerProduct(torch.autograd.Function):
    """ONNX Runtime's MatMulIntegerToFloat: a product of bytes, scaled to floats, plus a bias."""

    @staticmethod
    def forward(_: Any, *inputs: Tensor) -> Tensor:
        values, weight, scale, weight_scale, zero, weight_zero, bias = inputs
        product = (values.float() - zero) @ (weight.float() - weight_zero)
        return product * scale * weight_scale + bias

    @staticmethod
    def symbolic(graph: Any, *inputs: Any) -> Any:
        output = graph.op("com.microsoft::MatMulIntegerToFloat", *inputs)
        sizes = [None] * (inputs[0].type().dim() - 1) + inputs[-1].type().sizes()
        return output.setType(inputs[-1].type().with_sizes(sizes))


class IntegerLinear(nn.Module):
    """Stands in for a trained linear `layer` whose inputs lie between `low` and `high`."""

    def __init__(self, layer: nn.Linear, low: float, high: float) -> None:
        super().__init__()
        scale = (max(high, 1e-6) - min(low, 0)) / 255
        self.zero = round(-min(low, 0) / scale)
        weight = layer.weight.detach()
        weight_scale = weight.abs().amax(dim=1).clamp(min=1e-8) / MAX_WEIGHT
        self.scale = nn.Buffer(torch.tensor(scale))
        self.zero_point = nn.Buffer(torch.tensor(self.zero, dtype=torch.uint8))
        self.weight = nn.Buffer((weight.T / weight_scale).round().to(torch.int8).contiguous())
        self.weight_scale = nn.Buffer(weight_scale)
        self.weight_zero = nn.Buffer(torch.zeros((), dtype=torch.int8))
        self.bias = nn.Buffer(layer.bias.detach())

    def forward(self, values: Tensor, windows: Tensor | None = None) -> Tensor:
        """Return what the layer gives for `values` and any `windows`, apart from rounding."""
        values = _Quantize.apply(values, self.scale, self.zero_point)
        if windows is not None:  # Bytes are quicker to copy than floats.
            values = with_neighbours(values, windows, self.zero)
        scales, zeros = (self.scale, self.weight_scale), (self.zero_point, self.weight_zero)
        return _IntegerProduct.apply(values, self.weight, *scales, *zeros, self.bias)


class ByteEmbedding(nn.Module):
    """Stands in for a trained `embedding`, in a quarter of the space."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight = embedding.weight.detach()
        self.scale = weight.abs().max().item() / 127
        self.table = nn.Buffer((weight / self.scale).round().to(torch.int8))

    def forward(self, rows: Tensor) -> Tensor:
        """Return the embedding of each of the `rows`."""
        return self.table[rows].float() * self.scale


def quantize_network(
    network: ParserNetwork, lexicon: Lexicon, batches: Iterable[TreeBatch]
) -> ParserNetwork:
    """Return a copy of a network that computes in integers, and can only be run or exported.

    Args:
        network: The trained network.
        lexicon: The inputs for the vocabulary that the batches refer to.
        batches: Examples on which the range of each linear layer's inputs is measured.
    """
    network = copy.deepcopy(network)
    layers = {
        name: layer for name, layer in network.named_modules() if isinstance(layer, nn.Linear)
    }
    ranges = defaultdict(list)

    def record_range(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        ranges[layer].append(np.quantile(inputs[0], [CLIPPED_FRACTION, 1 - CLIPPED_FRACTION]))

    for layer in layers.values():
        layer.register_forward_pre_hook(record_range)
    with torch.no_grad():
        for batch in batches:
            batch_loss(network, lexicon, batch)
    for name, layer in layers.items():
        low, high = np.mean(ranges[layer], axis=0).tolist()
        network.set_submodule(name, IntegerLinear(layer, low, high))
    network.set_submodule("words.spelling", ByteEmbedding(network.words.spelling))
    return network


def write_graphs(network: ParserNetwork, lexicon: Lexicon, folder: Path) -> None:
    """Write each module of `network` to `folder`. `lexicon` supplies example inputs."""
    states = torch.zeros(5, WIDTH)
    graphs = {
        "words": {"vectors": lexicon.vectors[:5], "spelling": lexicon.spelling[:5]},
        "heads": {"embeddings": torch.zeros(3, 5, WIDTH), "present": torch.ones(3, 5)},
        "relations": {"states": states, "heads": torch.zeros(5, dtype=torch.int64)},
        "tags": {"states": states},
    }
    for name, inputs in graphs.items():
        axes = {0: "texts", 1: "length"} if name == "heads" else {0: "words"}
        content = io.BytesIO()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            torch.onnx.export(
                network.get_submodule(name),
                tuple(inputs.values()),
                content,  # type: ignore[arg-type]
                input_names=list(inputs),
                dynamic_axes=dict.fromkeys(inputs, axes),
                opset_version=OPSET,
                custom_opsets={"com.microsoft": 1},
                dynamo=False,
            )
        with replacing(folder / f"{name}.onnx") as draft:
            onnx.save(onnx.load_from_string(content.getvalue()), draft)
