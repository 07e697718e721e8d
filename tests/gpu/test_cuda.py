"""These need only torch and the array code, so `make gpu` can run them on a bare GPU machine."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from nli.core.device import seeded
from nli.models.arcs.settings import ArcsSettings
from nli.models.rhd.settings import RHDSettings
from nli.nn.batch import runs
from nli.nn.recurrent import BiLSTM
from nli.nn.scoring import predict_logits
from nli.store.description import Description
from nli.store.network import build_module, dataset_for
from nli.training.loss import distillation_loss
from nli.training.settings import TrainSettings
from nli.training.step import Step
from tests.support.data import random_features
from tests.support.steps import BATCHES, make_step, new_trainer, relative_error, run_steps
from tests.support.variants import VARIANTS, small_settings

SMALL_ARCS = ArcsSettings(name="arcs", hidden=32, blocks=1)

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        ({}, 1e-3),
        ({"compile": True}, 1e-3),
        ({"compile": True, "budget": 60}, 1e-3),
        ({"compile": True, "bf16": True}, 0.2),
    ],
)
def test_updates_equal_the_cpus(settings, tolerance):
    batches = BATCHES * 3  # a CUDA graph is recorded on its second use and replayed after that
    _, moved = run_steps(make_step("cuda", **settings), batches)
    assert relative_error(moved, run_steps(make_step(), batches)[1]) < tolerance


@pytest.mark.parametrize("optimizer", ["adam", "adadelta"])
def test_a_warm_step_never_waits_for_the_device(optimizer):
    step = make_step("cuda", compile=True, bf16=True, optimizer=optimizer)
    run_steps(step, BATCHES * 3)
    torch.cuda.set_sync_debug_mode("error")
    try:
        totals = [step(pairs, 0.05) for pairs in BATCHES]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert torch.stack(totals).isfinite().all()


def test_predictions_equal_the_cpus():
    found, expected = (
        predict_logits(step.objective.model, step.data, np.arange(40))
        for step in (make_step("cuda"), make_step())
    )
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("optimizer", ["adam", "adadelta", "muon"])
def test_the_default_path_trains_and_resumes(optimizer, tmp_path):
    def run(epochs):
        rate = 1.0 if optimizer == "adadelta" else 0.01
        settings = TrainSettings(
            epochs=epochs, batch_size=8, optimizer=optimizer, lr=rate, eps=1e-6, warmup_steps=0
        )
        trainer = new_trainer(random_features(), RHDSettings(hidden=32, word_dim=16), settings)
        assert trainer.device.type == "cuda"
        trainer.run(tmp_path / "c.pt")
        return trainer.history.epochs

    first, resumed = run(2), run(15)
    assert resumed[:2] == first
    assert resumed[-1]["train_loss"] < first[0]["train_loss"] / 2


def taught_features():
    """Random pairs, with a teacher that is sure of a wrong label for four in every five."""
    features = random_features()
    train = features.splits["train"]
    teacher = np.full((len(train), 3), 0.01, np.float32)
    teacher[np.arange(len(train)), (train.label + 1) % 3] = 0.98
    teacher[::5] = 0  # the teacher did not score these
    features.splits["train"] = replace(train, teacher=teacher)
    return features


@pytest.mark.parametrize("compiled", [False, True])
def test_updates_of_arcs_with_muon_and_a_teacher_equal_the_cpus(compiled):
    features = taught_features()
    description = Description.of(features, SMALL_ARCS)

    def run(device, compiled):
        torch.manual_seed(0)
        model = build_module(description).to(device)
        data = dataset_for(description, features.splits["train"], device)
        settings = TrainSettings(
            batch_size=8, optimizer="muon", eps=1.0, bf16=False, compile=compiled
        )
        step = Step(model, data, distillation_loss, settings)
        assert any(group["orthogonal"] for group in step.optimizer.param_groups)
        return run_steps(step, BATCHES[:2] * 2)

    for found, expected in zip(run("cuda", compiled), run("cpu", False), strict=True):
        assert relative_error(found, expected) < 1e-2


def test_arcs_learns_from_a_teacher_on_the_default_path(tmp_path):
    settings = TrainSettings(
        epochs=20, batch_size=10, optimizer="muon", lr=0.01, warmup_steps=0, calibrate=True
    )
    trainer = new_trainer(taught_features(), SMALL_ARCS, settings)
    trainer.run(tmp_path / "c.pt")
    first, *_, last = trainer.history.epochs
    assert last["train_loss"] < 0.6 * first["train_loss"]
    assert last["train_accuracy"] < 0.3  # without the teacher, it would learn the gold labels


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_model_learns(variant, tmp_path):
    settings = TrainSettings(epochs=15, batch_size=10, lr=0.01, warmup_steps=0, compile=False)
    trainer = new_trainer(random_features(), small_settings(variant, hidden=32), settings)
    trainer.run(tmp_path / "c.pt")
    first, *_, last = trainer.history.epochs
    assert last["train_loss"] < 0.8 * first["train_loss"]


def test_each_replay_of_a_graph_draws_its_own_dropout_from_the_seed():
    settings = TrainSettings(batch_size=8, compile=True, bf16=False)
    model = RHDSettings(hidden=32, word_dim=16, dropout=0.5)
    step = new_trainer(random_features(), model, settings).update
    step.objective.train()

    def loss(seed):
        with seeded(seed, step.data.device):
            return step(BATCHES[0], 0.0)[0].item()  # at a rate of 0, only chance moves it

    assert step.objective.buckets.fit(BATCHES[0])
    *_, first, second, again = map(loss, [7, 8, 9, 1, 2, 1])
    assert first == pytest.approx(again, rel=1e-4) and first != pytest.approx(second, rel=1e-3)


def test_replayed_and_eager_batches_mix():
    step = make_step("cuda", compile=True)
    buckets = step.objective.buckets
    oversized = np.argsort(step.data.cost)[-8:]
    buckets.shapes = [buckets.fit(BATCHES[2])[1]]
    assert buckets.fit(oversized) is None
    batches = [BATCHES[2], BATCHES[2], oversized] * 3
    assert relative_error(run_steps(step, batches)[1], run_steps(make_step(), batches)[1]) < 1e-3


def test_an_lstm_stays_in_float32_under_autocast():
    lstm, side = BiLSTM(4, 4).cuda(), runs(torch.tensor([3, 2], device="cuda"), 5)
    with torch.autocast("cuda", torch.bfloat16):
        [states] = lstm([torch.ones(5, 4, device="cuda", dtype=torch.bfloat16)], [side])
    assert states.words.dtype == torch.float32
