"""Optimisers and the learning-rate schedule."""

import torch
from torch import Tensor, nn

from nli.nn.encoder import encoder_of
from nli.training.muon import NARROWEST, Muon
from nli.training.settings import TrainSettings


def build_optimizer(model: nn.Module, settings: TrainSettings) -> torch.optim.Optimizer:
    """On a GPU the rate is a tensor there, so that changing it recompiles nothing."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    encoder = encoder_of(model)
    pretrained = set(encoder.parameters() if encoder else ())
    layers = (
        x for x in model.modules() if isinstance(x, nn.Linear) and settings.optimizer == "muon"
    )
    matrices = {x.weight for x in layers if min(x.weight.shape) >= NARROWEST} - pretrained
    on_gpu = weights[0].is_cuda and settings.optimizer != "adagrad"
    groups = [
        {
            "params": members,
            "lr": torch.tensor(rate, device=members[0].device) if on_gpu else rate,
            "weight_decay": settings.weight_decay,
            "scale": rate / settings.lr,
            "orthogonal": members[0] in matrices,
        }
        for members, rate in (
            ([weight for weight in weights if weight not in pretrained | matrices], settings.lr),
            ([weight for weight in weights if weight in matrices], settings.lr),
            ([weight for weight in weights if weight in pretrained], settings.encoder_lr),
        )
        if members
    ]
    if settings.optimizer == "adagrad":
        return torch.optim.Adagrad(groups, initial_accumulator_value=0.1, eps=settings.eps)
    if settings.optimizer == "adadelta":
        return torch.optim.Adadelta(groups, rho=settings.rho, eps=settings.eps, capturable=on_gpu)
    return (Muon if settings.optimizer == "muon" else torch.optim.AdamW)(
        groups, eps=settings.eps, fused=True
    )


def set_rate(optimizer: torch.optim.Optimizer, rate: float) -> None:
    """An encoder's rate keeps its ratio to the others'."""
    for group in optimizer.param_groups:
        own = rate * group["scale"]
        group["lr"] = group["lr"].fill_(own) if isinstance(group["lr"], Tensor) else own


def learning_rate(settings: TrainSettings, step: int, steps: int) -> float:
    """A linear rise over the warm-up, and a linear fall over the last `decay` of all steps."""
    rise = (step + 1) / max(settings.warmup_steps, 1)
    fall = (steps - step) / max(settings.decay * steps, 1)
    return settings.lr * min(1, rise, fall)
