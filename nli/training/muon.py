"""Muon (Jordan et al. 2024) for the groups marked `orthogonal`, and AdamW for the others.

PyTorch's own works in bfloat16, which many CPUs only emulate.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
NARROWEST = 32  # a thinner matrix, such as a classifier's, is left to AdamW


class Muon(torch.optim.AdamW):
    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        groups = self.param_groups
        self.param_groups = [group for group in groups if not group["orthogonal"]]
        super().step()
        self.param_groups = groups
        for group in groups:
            for weight in group["params"] if group["orthogonal"] else ():
                if weight.grad is None:  # the loss did not depend on it
                    continue
                if not (state := self.state[weight]):  # AdamW's loader looks for a step
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
                state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
                update = orthogonal(weight.grad.lerp(state["momentum"], MOMENTUM))
                size = 0.2 * max(weight.shape) ** 0.5  # that of AdamW's updates, to share its rate
                weight.sub_((size * update + group["weight_decay"] * weight) * group["lr"])


def orthogonal(matrix: Tensor) -> Tensor:
    """With its singular values brought near 1, by five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix
