"""Counts a model's dead units: those that no pair switches on, and that so can no longer learn."""

import numpy as np
import torch
from torch import nn

from nli.nn.batch import Dataset
from nli.nn.scoring import CPU_BUDGET
from nli.training.loss import gold_loss


def dead_units(model: nn.Module, data: Dataset, pairs: np.ndarray) -> dict[str, float]:
    """Return the fraction of dead units in each linear layer that has a bias, by the layer's name.

    A unit counts as dead if none of the pairs gives its bias a gradient. For a ReLU layer, that is
    so when the unit's output is always zero.

    Args:
        model: The model, on the same device as `data`. It is left in evaluation mode.
        data: A dataset with labels.
        pairs: The indices of the pairs to try.
    """
    biases = {
        name: layer.bias
        for name, layer in model.eval().named_modules()
        if isinstance(layer, nn.Linear) and layer.bias is not None
    }
    is_dead = {name: torch.ones_like(bias, dtype=torch.bool) for name, bias in biases.items()}
    for indices in data.micro_batches(pairs, CPU_BUDGET):
        batch = data.batch(indices)
        loss = gold_loss(model(batch).logits, batch)
        gradients = torch.autograd.grad(loss, list(biases.values()))
        for name, gradient in zip(biases, gradients, strict=True):
            is_dead[name] &= gradient == 0
    return {name: dead.float().mean().item() for name, dead in is_dead.items()}
