"""How much each triplet pushes toward each label.

A push is the derivative of a label's score by the triplet's presence, which is 1. In RHD, presence
multiplies its weight in every alignment and its vector in the pooling. In arcs it multiplies
its vote, so a push is that vote.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nli.nn.batch import Batch
from nli.nn.output import Output


class Pushes(NamedTuple):
    output: Output
    scores: Tensor  # [pairs, labels] the logits, less their mean
    pushes: Tensor  # [triplets, labels] the premises' and then the hypotheses'


def with_presence(batch: Batch, presence: Tensor) -> Batch:
    premise, hypothesis = batch.split(presence)
    return batch._replace(
        premise=batch.premise._replace(presence=premise),
        hypothesis=batch.hypothesis._replace(presence=hypothesis),
    )


@torch.enable_grad()
def find_pushes(model: nn.Module, batch: Batch) -> Pushes:
    presence = batch.premise.vectors.new_ones(sum(batch.sizes[:2]), requires_grad=True)
    with torch.backends.cudnn.flags(enabled=False):  # its LSTM has no derivative outside training
        output = model(with_presence(batch, presence))
    scores = output.logits - output.logits.mean(1, keepdim=True)
    # A triplet reaches only its own pair's scores, so one pass for each label serves all pairs.
    pushes = [torch.autograd.grad(x.sum(), presence, retain_graph=True)[0] for x in scores.T]
    return Pushes(output, scores.detach(), torch.stack(pushes, 1))
