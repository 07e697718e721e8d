"""Tuning the process for its device."""

import torch

from nli.core import program
from nli.core.device import best_device


def test_tuning_the_device_leaves_float32_products_unrounded(monkeypatch):
    monkeypatch.setattr(program, "started", True)
    device = best_device()
    torch.manual_seed(0)
    for rows, inner, columns in [(64, 20, 128), (7000, 128, 128), (500, 1024, 1024)]:
        a, b = torch.randn(rows, inner, device=device), torch.randn(inner, columns, device=device)
        assert (a @ b - a.double() @ b.double()).abs().max() < 1e-3  # bfloat16 errs by 0.05 or more
