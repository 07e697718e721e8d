"""Calibrates a model's probabilities by temperature scaling (Guo et al. 2017).

The logits are divided by one number, the temperature. That division is folded into the output
layer's weights, so prediction needs no extra step. It changes how confident the model is, but never
which label it predicts.
"""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from nli.nn.batch import Dataset
from nli.nn.output import output_weights
from nli.nn.scoring import predict_logits

# The temperatures to try: from 1/4 to 4, evenly spaced on a logarithmic scale.
TEMPERATURES = [2 ** (k / 40) for k in range(-80, 81)]


@torch.no_grad()
def calibrate(model: nn.Module, dev: Sequence[Dataset]) -> float:
    """Rescale a model's logits in place, and return the temperature that they were divided by.

    Args:
        model: The trained model.
        dev: Held-out splits. The temperature with the lowest cross-entropy on them is chosen.
    """
    logits = torch.cat([predict_logits(model, split) for split in dev]).float()
    # A dataset's last label belongs to the empty pair that pads its batches.
    labels = torch.cat([split.label[:-1].cpu() for split in dev])
    losses = [float(cross_entropy(logits / temperature, labels)) for temperature in TEMPERATURES]
    best = TEMPERATURES[losses.index(min(losses))]
    for weight in output_weights(model).values():
        weight.div_(best)
    return best
