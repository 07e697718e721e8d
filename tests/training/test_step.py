"""Tests that an optimizer step gives the same update however it is split, padded or compiled."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
import torch

from nli.models.rhd import compare
from nli.nn import fused, packed
from nli.training.buckets import Buckets
from nli.training.loss import gold_loss
from nli.training.settings import TrainSettings
from nli.training.step import Step
from tests.support.steps import BATCHES, make_step, relative_error, run_steps
from tests.support.variants import EXTENDED_RHD, random_variant


def assert_same(actual, expected):
    """Assert that two results of `run_steps` are equal, and that the weights did change."""
    assert expected[1].abs().max() > 1e-3
    torch.testing.assert_close(actual, expected, rtol=0, atol=1e-10)


@pytest.fixture
def reference():
    """The result of plain float64 steps, which every other way of stepping must equal."""
    return run_steps(make_step(dtype=torch.float64))


@pytest.mark.parametrize("budget", [1, 60])
def test_a_batch_in_micro_batches_gives_the_same_update(reference, budget):
    assert_same(run_steps(make_step(dtype=torch.float64, budget=budget)), reference)


def test_tables_too_large_to_copy_give_the_same_update(reference, monkeypatch):
    monkeypatch.setattr(fused, "LARGEST_COPY", 0)
    assert_same(run_steps(make_step(dtype=torch.float64)), reference)


def test_micro_batches_keep_every_pair_in_order_and_stay_in_budget():
    data, rng = make_step().data, np.random.default_rng(0)
    for budget in rng.integers(1, 300, 50):
        pairs = rng.permutation(len(data))
        micro_batches = list(data.micro_batches(pairs, budget))
        assert np.concatenate(micro_batches).tolist() == pairs.tolist()
        assert all(
            len(micro_batch) == 1 or data.cost[micro_batch].sum() <= budget
            for micro_batch in micro_batches
        )
        for micro_batch, following in pairwise(micro_batches):
            assert data.cost[micro_batch].sum() + data.cost[following[0]] > budget


@pytest.mark.parametrize("bucketed", [False, True])
def test_the_gpus_operations_and_shapes_give_the_same_update(reference, bucketed, monkeypatch):
    for module in (compare, packed):
        monkeypatch.setattr(module, "is_eager_cpu", lambda _: False)
    step = make_step(dtype=torch.float64)
    if bucketed:
        step.objective.buckets = Buckets(step.data, 8, 10_000)
        step.objective.compiled = step.objective.totals
        assert all(step.objective.buckets.fit(pairs) for pairs in BATCHES)
    assert_same(run_steps(step), reference)


def test_batches_take_few_shapes_and_an_oversized_batch_fits_no_bucket():
    data, rng = make_step().data, np.random.default_rng(0)
    buckets = Buckets(data, 8, 10_000)
    fitted = [buckets.fit(rng.choice(len(data), rng.integers(1, 9))) for _ in range(200)]
    assert 1 < len({(len(index), shape) for index, shape in fitted}) <= 4
    assert buckets.fit(np.repeat(data.cost.argmax(), 8)) is None


def test_a_step_never_reads_from_the_device():
    """Meta tensors have no values, so any read, or any shape that depends on one, would raise."""
    step = make_step("meta", budget=60)
    assert step(BATCHES[0], 0.1).shape == (2,)
    assert len(step.optimizer.state) == len(step.weights)


def test_bf16_stays_close_to_float32():
    (loss, moved), (bf16_loss, bf16_moved) = run_steps(make_step()), run_steps(make_step(bf16=True))
    assert 0 < relative_error(bf16_loss[:, 0], loss[:, 0]) < 0.02
    assert relative_error(bf16_moved, moved) < 0.2


def test_a_compiled_step_equals_an_uncompiled_one_and_needs_one_graph_per_shape():
    from torch._dynamo.utils import counters

    step = make_step(compile=True)
    step.objective.buckets.shapes = step.objective.buckets.shapes[-1:]
    counters.clear()
    for actual, expected in zip(run_steps(step), run_steps(make_step()), strict=True):
        assert relative_error(actual, expected) < 1e-4
    assert counters["stats"]["unique_graphs"] == 1


@pytest.mark.parametrize(
    "variant",
    [
        {"name": "decomposable"},
        {"name": "arcs"},
        {"ablation": "A"},
        {"ablation": "B", "second_pass": True},
        EXTENDED_RHD | {"rounds": 1, "members": 2},
    ],
    ids=str,
)
def test_other_models_trace_as_one_graph_in_the_bucketed_shapes(variant, monkeypatch):
    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager"))
    steps = [
        Step(
            *random_variant(variant),
            gold_loss,
            TrainSettings(batch_size=8, eps=1.0, compile=compiled),
        )
        for compiled in (True, False)
    ]
    assert steps[0].objective.buckets.fit(BATCHES[0])
    assert_same(*(run_steps(step, BATCHES[:1]) for step in steps))


def test_dropout_drops_the_right_fraction_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = packed.Dropout(0.2), torch.ones(999, 301)
    assert dropout(ones).unique().tolist() == [0, 1.25]
    assert (dropout(ones) == 0).float().mean().item() == pytest.approx(0.2, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)


def test_a_machine_with_no_compiler_trains_uncompiled_and_says_so(monkeypatch, capsys):
    monkeypatch.setenv("CXX", "no-such-compiler")
    step = make_step(compile=True)
    assert "uncompiled, since there is no C++ compiler" in capsys.readouterr().err
    assert torch.equal(run_steps(step)[1], run_steps(make_step())[1])
