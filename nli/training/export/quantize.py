"""Replacing a graph's large matrix products by products of 8-bit integers.

Every scale is fixed here, from a sample of the training data. Scales that were computed at run time
would make a pair's answer depend on the other pairs in its batch.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from nli.core.onnx_runtime import open_session
from nli.store.graph import Inputs

# Weights get 7 bits. A CPU with AVX2 and no VNNI adds two products of a byte and a weight in 16
# bits, and 2 * 255 * 63 is the largest such sum that cannot overflow.
LARGEST_WEIGHT = 63
ZERO_POINT = 128  # Activations are stored as unsigned bytes, with this value standing for 0.
SMALLEST_QUANTIZED_WIDTH = 16  # A layer with fewer inputs or outputs costs little in float32.
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators are in this domain.


class _Range(NamedTuple):
    """The absolute value at which a tensor is clipped, and its number of columns."""

    limit: np.floating
    width: int


def quantize(graph: onnx.ModelProto, sample: Iterable[Inputs]) -> onnx.ModelProto:
    """Return a copy of `graph` whose linear layers run in int8, scaled to fit `sample`."""
    result = onnx.ModelProto()
    result.CopyFrom(graph)
    constants = {each.name: numpy_helper.to_array(each) for each in graph.graph.initializer}
    concatenations = {
        node.output[0]: list(node.input) for node in graph.graph.node if node.op_type == "Concat"
    }
    # A layer that reads a concatenation gets a scale for each part, since their ranges differ.
    parts_of = {
        node.output[0]: concatenations.get(node.input[0], [node.input[0]])
        for node in graph.graph.node
        if _is_large_linear_layer(node, constants)
    }
    ranges = _ranges(graph, sorted({part for parts in parts_of.values() for part in parts}), sample)

    result.graph.ClearField("node")
    for node in graph.graph.node:
        if parts := parts_of.get(node.output[0]):
            _add_int8_layer(result.graph, node, constants, {part: ranges[part] for part in parts})
        else:
            result.graph.node.append(node)
    result.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
    _remove_unused(result.graph)
    return result


def _is_large_linear_layer(node: onnx.NodeProto, constants: dict[str, np.ndarray]) -> bool:
    if node.op_type not in ("Gemm", "MatMul") or node.input[1] not in constants:
        return False
    return min(constants[node.input[1]].shape) >= SMALLEST_QUANTIZED_WIDTH


def _ranges(
    graph: onnx.ModelProto, names: Sequence[str], sample: Iterable[Inputs]
) -> dict[str, _Range]:
    """Measure each of the named tensors on the batches in `sample`.

    A tensor's limit is the mean of its largest absolute value in each batch. Clipping the rare
    values beyond that costs less than the coarser rounding that would make room for them.
    """
    probe = onnx.ModelProto()
    probe.CopyFrom(graph)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = open_session(probe.SerializeToString())
    maxima, widths = defaultdict(list), {}
    for inputs in sample:
        for name, tensor in zip(names, session.run(names, inputs), strict=True):
            maxima[name].append(abs(tensor).max())
            widths[name] = tensor.shape[1]
    return {name: _Range(np.mean(maxima[name]), widths[name]) for name in names}


def _add_int8_layer(
    graph: onnx.GraphProto,
    layer: onnx.NodeProto,
    constants: dict[str, np.ndarray],
    ranges: dict[str, _Range],
) -> None:
    """Add nodes that compute a linear layer in int8. `ranges` has the parts of its input."""
    [output] = layer.output

    def constant(name: str, value: np.ndarray | np.generic) -> str:
        graph.initializer.append(numpy_helper.from_array(np.asarray(value), f"{output}.{name}"))
        return f"{output}.{name}"

    def add(operator: str, inputs: list[str], name: str, **attributes: Any) -> str:
        graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    zero_point = constant("zero_point", np.uint8(ZERO_POINT))
    quantized_parts, input_scales = [], []
    for k, (part, (limit, width)) in enumerate(ranges.items()):
        scale = np.float32(np.maximum(limit, 1e-6) / (ZERO_POINT - 1))
        inputs = [part, constant(f"scale{k}", scale), zero_point]
        quantized_parts.append(add("QuantizeLinear", inputs, f"{output}.part{k}"))
        input_scales.append(np.full(width, scale))
    [quantized_input, *others] = quantized_parts
    if others:
        quantized_input = add("Concat", quantized_parts, f"{output}.input", axis=1)

    # The inputs' scales are folded into the weights, which then get one scale for each output.
    weights = constants[layer.input[1]]
    if any(attribute.name == "transB" and attribute.i for attribute in layer.attribute):
        weights = weights.T
    weights = weights * np.concatenate(input_scales)[:, None]
    output_scales = np.maximum(abs(weights).max(0), 1e-20) / np.float32(LARGEST_WEIGHT)
    inputs = [
        quantized_input,
        constant("weights", np.round(weights / output_scales).astype(np.int8)),
        constant("unit_scale", np.float32(1)),
        constant("output_scales", output_scales),
        zero_point,
        "",  # The weights have no zero point.
        *layer.input[2:],  # This is the bias, if there is one.
    ]
    add("MatMulIntegerToFloat", inputs, output, domain=RUNTIME_DOMAIN)


def _remove_unused(graph: onnx.GraphProto) -> None:
    """Remove the float weights and the concatenations that the int8 layers have replaced."""
    used = {name for node in graph.node for name in node.input}
    used |= {output.name for output in graph.output}
    for node in [node for node in graph.node if used.isdisjoint(node.output)]:
        graph.node.remove(node)
    for weight in [weight for weight in graph.initializer if weight.name not in used]:
        graph.initializer.remove(weight)
