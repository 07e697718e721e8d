"""Helpers for tests that take the same optimizer steps in different ways and compare them."""

import numpy as np
import torch

from nli.models.rhd.build import build_rhd
from nli.models.rhd.settings import RHDSettings
from nli.nn.batch import Dataset
from nli.nn.output import ModelShape
from nli.store.description import Description
from nli.training.assemble import assemble
from nli.training.loss import gold_loss
from nli.training.settings import TrainSettings
from nli.training.step import Step
from tests.support.data import RELATIONS, random_arrays

# The pair indices of two full batches, a short one, and a batch of a single pair.
BATCHES = [np.arange(8), np.arange(8, 16), np.arange(16, 21), np.array([30])]


def new_trainer(features, model, settings):
    """Return a `Trainer` on `features`, given the `model` settings and the training `settings`."""
    return assemble(features, Description.of(features, model), settings)


def make_step(device="cpu", dtype=torch.float32, **settings):
    """Return a `Step` for a small RHD model with seeded random weights, on 40 random pairs.

    Args:
        device: Where to put the model and the data.
        dtype: The precision of the weights and the word vectors.
        settings: Any `TrainSettings` to override.
    """
    torch.manual_seed(0)
    model = build_rhd(
        RHDSettings(hidden=16, word_dim=8, context_hidden=8), ModelShape(6, len(RELATIONS) + 1, 3)
    )
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    data = Dataset(random_arrays(0, pairs=40), RELATIONS, device)
    data.vectors = data.vectors.to(dtype)
    # With a large epsilon, the update is nearly proportional to the gradient, so a gradient of the
    # wrong size shows in the weights.
    defaults = {
        "optimizer": "adadelta",
        "eps": 1.0,
        "batch_size": 8,
        "bf16": False,
        "compile": False,
    }
    return Step(model.to(device, dtype), data, gold_loss, TrainSettings(**defaults | settings))


def run_steps(step, batches=BATCHES):
    """Run `step` on each of `batches`.

    Returns:
        Each batch's loss and number of correct predictions, and the total change in each weight.
    """

    def weights():
        return torch.nn.utils.parameters_to_vector(step.weights).detach().cpu()

    before = weights()
    totals = torch.stack([step(pairs, 0.1) for pairs in batches]).cpu()
    return totals, weights() - before


def relative_error(actual, expected):
    """Return the norm of `actual - expected`, relative to the norm of `expected`."""
    return ((actual - expected).norm() / expected.norm()).item()
