"""The Muon optimizer (Jordan et al. 2024), which orthogonalises the update of each weight matrix.

PyTorch has its own Muon, but that computes in bfloat16, which many CPUs can only emulate. This one
computes in the weights' own precision.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
MIN_MATRIX_SIDE = 32  # a matrix with a shorter side, such as an output layer's, is left to AdamW
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = 3.4445, -4.775, 2.0315


class Muon(torch.optim.AdamW):
    """Applies Muon to some parameter groups, and AdamW to the others.

    It takes the arguments of `torch.optim.AdamW`. Every parameter group must also have the key
    "orthogonal", which is true for a group of matrices that Muon should update.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        """Update all parameters from their gradients. `closure` is ignored."""
        groups = self.param_groups
        # Hide Muon's groups while AdamW takes its step.
        self.param_groups = [group for group in groups if not group["orthogonal"]]
        super().step()
        self.param_groups = groups
        for group in groups:
            if group["orthogonal"]:
                self._update_matrices(group)

    def _update_matrices(self, group: dict[str, Any]) -> None:
        """Take one Muon step, with Nesterov momentum, on each matrix in a parameter `group`."""
        for weight in group["params"]:
            if weight.grad is None:  # the loss did not depend on this weight
                continue
            state = self.state[weight]
            if not state:  # Muon has no use for "step", but AdamW needs it to load a checkpoint
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalise(weight.grad.lerp(state["momentum"], MOMENTUM))
            # Scale the update to the usual size of AdamW's, so that one learning rate suits both.
            scale = 0.2 * max(weight.shape) ** 0.5
            weight.sub_((scale * update + group["weight_decay"] * weight) * group["lr"])


def orthogonalise(matrix: Tensor) -> Tensor:
    """Return `matrix` with its singular values brought close to 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:  # the transpose has the smaller Gram matrix
        return orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = gram.addmm(gram, gram, beta=b, alpha=c)  # b * gram + c * gram @ gram
        matrix = matrix.addmm(polynomial, matrix, beta=a)  # a * matrix + polynomial @ matrix
    return matrix
