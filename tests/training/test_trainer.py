"""The training loop, on small random data."""

import signal
import subprocess
import sys
import time
from copy import deepcopy

import numpy as np
import pytest
import torch

from nli.errors import InputError
from nli.models.rhd.settings import RHDSettings
from nli.nn.scoring import predict_logits
from nli.text.arrays import Features
from nli.training.loss import gold_loss
from nli.training.optimizer import learning_rate
from nli.training.settings import TrainSettings
from nli.training.trainer import History, Trainer
from tests.support.data import ORIGIN, random_arrays, random_features
from tests.support.steps import new_trainer
from tests.support.workspace import PROJECT

MODEL = RHDSettings(hidden=16, word_dim=8, context_hidden=8, dropout=0.2)


def trainer(features=None, model=MODEL, **settings):
    defaults = {"epochs": 3, "batch_size": 8, "warmup_steps": 2, "lr": 0.01}
    return new_trainer(features or random_features(), model, TrainSettings(**defaults | settings))


def weights(trainer):
    return torch.nn.utils.parameters_to_vector(trainer.model.parameters())


def test_the_seed_decides_the_result(tmp_path):
    runs = []
    for k, seed in enumerate([0, 0, 1]):
        runs.append(trainer(seed=seed))
        runs[-1].run(tmp_path / f"{k}.pt")
    assert runs[0].history.epochs == runs[1].history.epochs != runs[2].history.epochs
    assert torch.equal(weights(runs[0]), weights(runs[1]))


@pytest.mark.parametrize(
    "settings", [{"optimizer": "adam"}, {"optimizer": "adadelta", "lr": 1.0, "eps": 1e-5}]
)
def test_the_trainer_overfits_a_few_pairs(settings, tmp_path):
    arrays = random_arrays(0, pairs=10)
    features = Features({"train": arrays, "dev": arrays}, ORIGIN)
    run = trainer(features, MODEL.model_copy(update={"dropout": 0}), epochs=30, **settings)
    run.run(tmp_path / "c.pt")
    assert run.history.epochs[0]["dev_accuracy"] < run.history.best["dev_accuracy"] == 1


def test_the_trainer_stops_early_and_returns_the_best_epoch(tmp_path):
    run = trainer(epochs=50, patience=3)
    model = run.run(tmp_path / "c.pt")
    accuracies = [epoch["dev_accuracy"] for epoch in run.history.epochs]
    assert run.history.best["dev_accuracy"] == max(accuracies)
    assert len(accuracies) == run.history.best["epoch"] + 3 < 50
    dev = run.dev[0]
    loss = torch.nn.functional.cross_entropy(
        predict_logits(model.to(dev.device), dev), dev.label[:-1].cpu()
    )
    assert (
        pytest.approx(loss.item())
        == run.history.best["dev_loss"]
        != run.history.epochs[-1]["dev_loss"]
    )


def test_the_trainer_uses_the_loss_and_the_model_that_it_is_given(tmp_path):
    given = trainer()
    given.model.load_state_dict({"q.2.bias": torch.tensor([0.0, 9.0, 0.0])}, strict=False)

    def third_label(logits, batch):
        return -logits.log_softmax(1)[:, 2].sum()

    run = Trainer(given.model, given.data, given.dev, third_label, given.settings)
    assert predict_logits(run.model, run.data).argmax(1).unique().tolist() == [1]
    for _ in range(15):
        run.step(np.arange(8))
    assert predict_logits(run.model, run.data).argmax(1).unique().tolist() == [2]


def test_a_diverging_run_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Lower train\.lr"):
        trainer(lr=1e30).run(tmp_path / "c.pt")


def test_the_learning_rate_warms_up_stays_constant_and_decays():
    settings = TrainSettings(lr=1.0, warmup_steps=2, decay=0.5)
    assert [learning_rate(settings, k, 8) for k in range(8)] == [0.5, 1, 1, 1, 1, 0.75, 0.5, 0.25]
    constant = TrainSettings(lr=1.0, warmup_steps=0, decay=0)
    assert [learning_rate(constant, k, 3) for k in range(3)] == [1, 1, 1]


def long_run(optimizer):
    """Return a trainer that saves a checkpoint after every step, and is slow enough to kill."""
    model = MODEL.model_copy(update={"hidden": 32}) if optimizer == "muon" else MODEL
    return trainer(
        random_features(200), model, batch_size=7, optimizer=optimizer, checkpoint_seconds=0
    )


@pytest.mark.parametrize(("optimizer", "kill_after"), [("adam", 35), ("adadelta", 3), ("muon", 9)])
def test_a_killed_run_resumes_within_the_epoch_to_the_same_weights(optimizer, kill_after, tmp_path):
    checkpoint = tmp_path / "killed.pt"
    # A command run by an earlier test may have chosen other kernels, which round differently.
    precision = torch.backends.mkldnn.matmul.fp32_precision
    program = (
        "import pathlib, torch, tests.training.test_trainer as t;"
        f"torch.backends.mkldnn.matmul.fp32_precision = {precision!r};"
        f"t.long_run({optimizer!r}).run(pathlib.Path({str(checkpoint)!r}))"
    )

    def saved_step():
        return torch.load(checkpoint)["history"]["step"] if checkpoint.exists() else 0

    with subprocess.Popen([sys.executable, "-c", program], cwd=PROJECT) as process:
        while saved_step() < kill_after and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    killed_at = saved_step()

    uninterrupted = long_run(optimizer)
    uninterrupted.run(tmp_path / "uninterrupted.pt")
    resumed = long_run(optimizer)
    steps, take_step = [], resumed.step
    resumed.step = lambda pairs: steps.append(take_step(pairs))
    resumed.run(checkpoint)
    assert 0 < len(steps) == uninterrupted.history.step - killed_at
    assert resumed.history.epochs == uninterrupted.history.epochs
    assert torch.equal(weights(resumed), weights(uninterrupted))


def test_calibration_divides_the_logits_and_fits_dev_better(tmp_path):
    plain, scaled = trainer(), trainer(calibrate=True)
    [dev] = plain.dev[:1]
    before, after = (
        predict_logits(run.run(tmp_path / f"{id(run)}.pt"), dev) for run in (plain, scaled)
    )
    assert scaled.history.temperature != 1
    torch.testing.assert_close(after * scaled.history.temperature, before)
    losses = [
        torch.nn.functional.cross_entropy(logits, dev.label[:-1]) for logits in (before, after)
    ]
    assert losses[1] < losses[0]


def test_the_lower_loss_breaks_a_tie_in_accuracy():
    scores = [(0.5, 0.1), (0.75, 0.9), (0.75, 0.8), (0.75, 0.85)]
    start, *epochs = (
        {"epoch": k, "dev_accuracy": accuracy, "dev_loss": loss}
        for k, (accuracy, loss) in enumerate(scores)
    )
    assert History(start=start, epochs=epochs).best["epoch"] == 2


def test_unbeaten_initial_weights_are_kept_after_resuming_and_early_stopping(tmp_path, capsys):
    dev = random_arrays(0, pairs=10)
    learnt = trainer(Features({"train": dev, "dev": dev}, ORIGIN), epochs=30)
    learnt.run(tmp_path / "start.pt")

    def fine_tuning(**settings):
        def unlearn(logits, batch):
            return -gold_loss(logits, batch)

        model, settings = deepcopy(learnt.model), learnt.settings.model_copy(update=settings)
        return Trainer(model, learnt.data, learnt.dev, unlearn, settings, start_competes=True)

    fine_tuning(epochs=1).run(tmp_path / "c.pt")
    resumed = fine_tuning(patience=3)
    resumed.run(tmp_path / "c.pt")
    assert resumed.history.best["epoch"] == 0 and len(resumed.history.epochs) == 3
    assert torch.equal(weights(resumed), weights(learnt))
    resumed_log = capsys.readouterr().err.split("Resuming")[1]
    assert "Kept epoch 0" in resumed_log and "epoch 0, dev_loss" not in resumed_log
