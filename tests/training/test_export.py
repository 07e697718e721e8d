"""The exported graph computes what the torch definition does, alone and in any batch."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper

from nli.errors import InputError
from nli.store.description import Description
from nli.store.graph import Graph, GraphFile, batches
from nli.store.model import softmax
from nli.store.network import Network, build_module
from nli.store.opening import open_model
from nli.training.export import choose
from nli.training.export.quantize import quantize
from nli.training.export.trace import trace
from tests.support.data import random_arrays, random_features
from tests.support.variants import small_settings
from tests.support.workspace import PROJECT


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    description = Description.of(random_features(), small_settings({"name": "arcs"}, hidden=24))
    module = build_module(description).eval()
    for weight in module.parameters():  # An initial value such as zero could hide a bug.
        weight.data += 0.1 * torch.randn_like(weight)
    return Network(description, module)


@pytest.fixture(scope="module")
def traced(network):
    return trace(network.module)


@pytest.fixture(scope="module")
def quantized(network, traced):
    sample = batches(network.description, random_arrays(1, 200))
    return quantize(traced, (inputs for _, inputs in sample))


@pytest.mark.parametrize("lengths", [None, [1, 1], [3, 40, 300, 2, 1, 9, 25, 25]])
def test_the_float_graph_gives_torchs_logits_votes_and_alignment(network, traced, lengths):
    arrays = random_arrays(3, pairs=150, lengths=lengths)
    graph = Graph(network.description, traced.SerializeToString())
    assert graph.logits(arrays) == pytest.approx(network.logits(arrays), abs=1e-4)
    both = zip(graph.attributions(arrays), network.attributions(arrays), strict=True)
    for ours, torchs in both:
        assert ours.scores == pytest.approx(torchs.scores, abs=1e-4)
        parts = zip(ours.pushes + ours.alignments, torchs.pushes + torchs.alignments, strict=True)
        assert all(found == pytest.approx(expected, abs=1e-4) for found, expected in parts)


def test_the_graph_names_no_folder_of_the_machine_that_made_it(traced):
    assert str(PROJECT).encode() not in traced.SerializeToString()


def test_int8_is_close_has_seven_bit_weights_and_ignores_the_batch(network, quantized):
    weights = [numpy_helper.to_array(each) for each in quantized.graph.initializer]
    assert {abs(each).max() for each in weights if each.dtype == np.int8} == {63}
    assert "DynamicQuantizeLinear" not in {node.op_type for node in quantized.graph.node}
    arrays, graph = random_arrays(4, 100), Graph(network.description, quantized.SerializeToString())
    together, exact = softmax(graph.logits(arrays)), softmax(network.logits(arrays))
    alone = [softmax(graph.logits(arrays.select(slice(k, k + 1)))) for k in range(len(arrays))]
    assert np.concatenate(alone) == pytest.approx(together, abs=0.01)
    assert 0 < abs(together - exact).mean() < 0.02 < exact.std(0).min()


def test_int8_is_taken_only_if_dev_shows_that_it_costs_nothing(
    network, traced, quantized, monkeypatch
):
    monkeypatch.setattr(choose, "trace", lambda _: traced)  # This saves exporting it again.
    train, dev = random_arrays(1, 200), random_arrays(2, 4000)

    def precision(split):
        return choose.export_graph(network.module, network.description, train, [split]).precision

    logits = network.logits(dev)
    dev = replace(dev, label=logits.argmax(1))
    _, second, first = np.sort(logits).T
    clearest = np.argsort(second - first)[:500]
    assert precision(dev.select(clearest[:499])) == "float32"
    int8_labels = Graph(network.description, quantized.SerializeToString()).logits(dev).argmax(1)
    [lost_pair, *_] = np.flatnonzero(int8_labels != dev.label)
    for lost, expected in (1, "int8"), (2, "float32"):  # One pair of 500 is 0.2 points.
        assert precision(dev.select(np.r_[clearest[lost:], [lost_pair] * lost])) == expected


def test_saving_other_weights_removes_the_graph_and_damage_is_reported(network, traced, tmp_path):
    network.save(tmp_path, GraphFile("float32", traced.SerializeToString()))
    assert isinstance(open_model(tmp_path).engine, Graph)
    assert open_model(tmp_path).parameters == network.parameters
    assert isinstance(open_model(tmp_path, device="meta").engine, Network)
    (tmp_path / "graph.onnx").write_bytes(b"cut short")
    with pytest.raises(InputError, match="is not a whole model folder"):
        _ = open_model(tmp_path).engine
    Network.load(tmp_path).save(tmp_path)
    assert not (tmp_path / "graph.onnx").exists()
    assert json.loads((tmp_path / "model.json").read_text())["graph"] is None


def test_the_runtime_starts_without_telemetry_and_leaves_the_environment(traced, tmp_path):
    """With telemetry on, the runtime writes an identifier of the machine under the home folder."""
    onnx.save(traced, graph := tmp_path / "graph.onnx")
    script = (
        "import os, sys; from nli.core.onnx_runtime import open_session;"
        "before = dict(os.environ); open_session(open(sys.argv[1], 'rb').read());"
        "assert dict(os.environ) == before"
    )
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(PROJECT)}
    subprocess.check_call([sys.executable, "-c", script, graph], env=environment)
    assert list(tmp_path.iterdir()) == [graph]
