"""Tests of the Muon optimizer, against PyTorch's own Muon and AdamW."""

import pytest
import torch
from torch import nn

from nli.training.optimizer import build_optimizer
from nli.training.settings import TrainSettings


@pytest.mark.parametrize("shape", [(40, 96), (96, 40)])
def test_matrices_are_updated_as_by_pytorchs_muon_and_biases_as_by_adamw(shape):
    torch.manual_seed(0)
    ours, theirs = nn.Linear(*shape), nn.Linear(*shape)
    theirs.load_state_dict(ours.state_dict())
    start, options = ours.weight.detach().clone(), {"lr": 0.01, "weight_decay": 0.5}
    optimizers = [
        build_optimizer(ours, TrainSettings(optimizer="muon", **options)),
        torch.optim.Muon([theirs.weight], adjust_lr_fn="match_rms_adamw", **options),
        torch.optim.AdamW([theirs.bias], **options),
    ]
    for _ in range(3):
        for our_weight, their_weight in zip(ours.parameters(), theirs.parameters(), strict=True):
            our_weight.grad = torch.randn_like(our_weight)
            their_weight.grad = our_weight.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    # The tolerance is wide because PyTorch's Muon computes in bfloat16.
    assert (ours.weight - theirs.weight).norm() < 0.03 * (theirs.weight - start).norm()
    torch.testing.assert_close(ours.bias, theirs.bias)


def test_muon_skips_a_weight_that_has_no_gradient():
    used, unused = layers = nn.ModuleList([nn.Linear(32, 32), nn.Linear(32, 32)])
    before = [layer.weight.detach().clone() for layer in layers]
    optimizer = build_optimizer(layers, TrainSettings(optimizer="muon", weight_decay=0.5))
    used(torch.ones(32)).sum().backward()
    optimizer.step()
    assert not torch.equal(used.weight, before[0]) and torch.equal(unused.weight, before[1])
