"""Builds the optimizer, and sets its learning rate according to the schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from nli.nn.encoder import encoder_of
from nli.training.muon import MIN_MATRIX_SIDE, Muon
from nli.training.settings import TrainSettings


def build_optimizer(model: nn.Module, settings: TrainSettings) -> torch.optim.Optimizer:
    """Return the optimizer that `settings` name, for the trainable weights of `model`."""
    groups = _parameter_groups(model, settings)
    if settings.optimizer == "adagrad":
        return torch.optim.Adagrad(groups, initial_accumulator_value=0.1, eps=settings.eps)
    if settings.optimizer == "adadelta":
        on_gpu = groups[0]["params"][0].is_cuda
        return torch.optim.Adadelta(groups, rho=settings.rho, eps=settings.eps, capturable=on_gpu)
    if settings.optimizer == "muon":
        return Muon(groups, eps=settings.eps, fused=True)
    return torch.optim.AdamW(groups, eps=settings.eps, fused=True)


def _parameter_groups(model: nn.Module, settings: TrainSettings) -> list[dict[str, Any]]:
    """Group the trainable weights: ordinary ones, Muon's matrices, and a pretrained encoder's."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    encoder = encoder_of(model)
    pretrained = set(encoder.parameters() if encoder else ())
    muon_matrices: set[Tensor] = set()
    if settings.optimizer == "muon":
        matrices = {layer.weight for layer in model.modules() if isinstance(layer, nn.Linear)}
        muon_matrices = {
            matrix for matrix in matrices - pretrained if min(matrix.shape) >= MIN_MATRIX_SIDE
        }
    ordinary = set(weights) - pretrained - muon_matrices

    # On a GPU the learning rate is a tensor there, so that changing it causes no recompilation.
    rate_is_tensor = weights[0].is_cuda and settings.optimizer != "adagrad"
    groups = []
    for members, rate in (
        (ordinary, settings.lr),
        (muon_matrices, settings.lr),
        (pretrained, settings.encoder_lr),
    ):
        parameters = [weight for weight in weights if weight in members]
        if parameters:
            group = {
                "params": parameters,
                "lr": torch.tensor(rate, device=parameters[0].device) if rate_is_tensor else rate,
                "weight_decay": settings.weight_decay,
                "scale": rate / settings.lr,  # `set_learning_rate` reads this
                "orthogonal": members is muon_matrices,  # `Muon` reads this
            }
            groups.append(group)
    return groups


def set_learning_rate(optimizer: torch.optim.Optimizer, rate: float) -> None:
    """Set the learning rate of `optimizer` to `rate`.

    A pretrained encoder's weights get that rate times `encoder_lr / lr` from the settings.
    """
    for group in optimizer.param_groups:
        group_rate = rate * group["scale"]
        if isinstance(group["lr"], Tensor):
            group["lr"].fill_(group_rate)
        else:
            group["lr"] = group_rate


def learning_rate(settings: TrainSettings, step: int, steps: int) -> float:
    """Return the learning rate for one optimizer step.

    The rate rises linearly over the first `settings.warmup_steps`, stays at `settings.lr`, and
    falls linearly over the last fraction `settings.decay` of all steps.

    Args:
        settings: The training settings.
        step: The number of the step, counted from 0.
        steps: The number of steps in the whole run.
    """
    warmup_factor = (step + 1) / max(settings.warmup_steps, 1)
    decay_factor = (steps - step) / max(settings.decay * steps, 1)
    return settings.lr * min(1, warmup_factor, decay_factor)
