"""Temperature scaling (Guo et al. 2017), folded into the weights. No answer changes."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from nli.nn.batch import Dataset
from nli.nn.output import output_weights
from nli.nn.scoring import predict_logits

TEMPERATURES = [2 ** (k / 40) for k in range(-80, 81)]


@torch.no_grad()
def calibrate(model: nn.Module, dev: Sequence[Dataset]) -> float:
    """Divide the logits by the temperature that makes `dev` likeliest, and return that."""
    logits = torch.cat([predict_logits(model, split) for split in dev]).float()
    labels = torch.cat([split.label[:-1].cpu() for split in dev])
    best = min(TEMPERATURES, key=lambda each: float(cross_entropy(logits / each, labels)))
    for weight in output_weights(model).values():
        weight.div_(best)
    return best
