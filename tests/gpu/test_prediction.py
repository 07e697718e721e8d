"""A saved model gives the same answers with `device="cuda"` as on the CPU."""

import numpy as np
import pytest
import torch

import nli
from nli.core.download import DownloadSettings
from nli.store.description import Description
from nli.store.network import Network, build_module
from nli.store.opening import open_model
from nli.text.syntax.parsers import fetch_parser
from tests.support.data import random_features, toy_rows
from tests.support.models import save_model
from tests.support.variants import VARIANTS, small_settings

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_model_predicts_and_explains_as_on_the_cpu(variant, tmp_path):
    features = random_features()
    description = Description.of(features, small_settings(variant, hidden=32))
    torch.manual_seed(0)
    Network(description, build_module(description)).save(tmp_path / "model")
    gpu, cpu = (open_model(tmp_path / "model", device=name).engine for name in ("cuda", "cpu"))
    assert next(gpu.module.parameters()).is_cuda

    pairs = features.splits["dev"]
    np.testing.assert_allclose(gpu.logits(pairs), cpu.logits(pairs), rtol=1e-4, atol=1e-4)
    if description.model.shown_alignment:
        for found, expected in zip(gpu.attributions(pairs), cpu.attributions(pairs), strict=True):
            torch.testing.assert_close(tuple(found), tuple(expected), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("name", ["rhd", "arcs"])
def test_a_predictor_reads_raw_text_as_on_the_cpu(name, tmp_path):
    for library in ("onnxruntime", "pycld2"):
        pytest.importorskip(library, reason=f"reading raw text needs {library}")
    parser = fetch_parser("builtin", DownloadSettings())
    folder = save_model(tmp_path / "model", parser, {"name": name})
    pairs = [row[:2] for row in toy_rows("dog woman")]

    def probabilities(device):
        predictor = nli.Predictor.load(folder, device=device)
        answers = predictor.predict(pairs)
        assert next(predictor.runner.model.engine.module.parameters()).device.type == device
        return [list(answer.probabilities.values()) for answer in answers]

    np.testing.assert_allclose(probabilities("cuda"), probabilities("cpu"), atol=1e-4)
