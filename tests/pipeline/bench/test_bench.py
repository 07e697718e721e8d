"""Tests of `nli bench`, and of the plain implementations ("literal forms") that it times."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from nli.cli.app import app
from nli.nn.meter import Meter
from nli.pipeline.bench import timing
from nli.pipeline.bench.broadcast import BroadcastBiMPM
from nli.pipeline.bench.padded import PaddedRHD
from nli.pipeline.bench.report import print_report
from nli.pipeline.bench.timing import benchmark
from nli.text.arrays import NOT_FIRST
from nli.training.settings import TrainSettings
from tests.models.rhd.test_rhd import double_dataset, random_model
from tests.support.data import random_arrays, random_features
from tests.support.variants import random_variant, small_settings


@pytest.mark.parametrize("window", [0, 2])
def test_padded_rhd_gives_the_same_logits(window):
    model, batch = random_model(0, window), double_dataset(random_arrays(0)).batch(np.arange(12))
    torch.testing.assert_close(PaddedRHD(model)(batch), model(batch).logits, rtol=0, atol=1e-9)


def test_broadcast_bimpm_gives_the_same_logits():
    model, data = random_variant({"name": "cbimpm"})
    batch = data.batch(np.arange(12))
    ours = model(batch).logits
    torch.testing.assert_close(BroadcastBiMPM(model)(batch), ours, rtol=0, atol=1e-9)


def test_the_meter_counts_products_and_live_tensors():
    inputs, weight = torch.ones(10, 20), torch.ones(20, 30, requires_grad=True)
    with Meter() as meter:
        for _ in range(3):
            (inputs @ weight.detach()).relu_().view(-1)
    assert (meter.multiply_adds, meter.peak_bytes, meter.bytes) == (3 * 6000, 300 * 4, 0)
    with Meter() as meter:
        (inputs @ weight).sum().backward()
    assert meter.multiply_adds == 2 * 6000


def test_a_model_with_no_literal_form_is_timed_alone(capsys):
    result = benchmark(random_features(), small_settings({"name": "arcs"}), TrainSettings(), 1)
    print_report(result)
    multiply_adds = [result[task]["multiply_adds_per_pair"] for task in ("train", "inference")]
    # A backward pass costs up to twice as much as a forward pass.
    assert 2.5 < multiply_adds[0] / multiply_adds[1] <= 3
    assert result["train"]["share_of_matrix_peak"] > 0 and "literal" not in capsys.readouterr().out


def test_pairs_with_two_way_labels_can_be_timed():
    features = random_features()
    train = features.splits["train"]
    splits = features.splits | {"train": replace(train, label=np.full_like(train.label, NOT_FIRST))}
    assert (
        benchmark(replace(features, splits=splits), small_settings({}), TrainSettings(), 1)[
            "train_speedup"
        ]
        > 0
    )


def test_the_command_reports_consistent_figures(tmp_path, capsys, monkeypatch):
    def seconds(run, inputs):
        return {"literal_step": 6.0, "literal_inference": 10.0}.get(run.__name__, 2.0)

    monkeypatch.setattr(timing, "_seconds", seconds)
    random_features().save(tmp_path / "arrays")
    options = f"bench --features {tmp_path}/arrays --preset snli-cpu --turns 1 --json"
    result = json.loads(CliRunner().invoke(app, options.split(), catch_exceptions=False).stdout)
    for task, speedup in ("train", 3), ("inference", 5):
        ours, literal = result[task], result[f"literal_{task}"]
        assert (result[f"{task}_speedup"], ours["pairs_per_second"]) == (speedup, 50 / 2)
        assert 0 < ours["multiply_adds_per_pair"] < literal["multiply_adds_per_pair"] / 2
        assert 0 < ours["peak_megabytes"] < literal["peak_megabytes"]
    print_report(result)
    assert "Train: 3.0 times" in capsys.readouterr().out
