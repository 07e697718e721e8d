"""Gradient attributions, which say how much each word moves a model toward each label.

This project calls such an attribution a "push", and shows it to users under that name. It is
computed for each triplet, which is a word together with its dependency relation and its head.

Each triplet has a multiplier called its presence, which is 1 in normal use and 0 if the triplet
is masked. A label's score is its logit minus the mean logit. A push is the derivative of that score
with respect to the presence, taken at 1.

In the RHD model, presence multiplies the triplet's weight in every attention step, and its vector
in the final pooling. In the arcs model, the logits are a sum of one vote from each word (a vote has
a number for each label), and presence multiplies that vote. So there a word's push is its vote
minus that vote's mean over the labels, which is exactly the word's contribution to the score.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from nli.nn.batch import Batch
from nli.nn.output import Output


class Pushes(NamedTuple):
    """A model's output for a batch, together with its gradient attributions.

    Attributes:
        output: What the model returned.
        scores: [pairs, labels] The logits, minus each pair's mean logit.
        pushes: [words, labels] The derivative of each score with respect to each triplet's
            presence. The premises' words come first, and then the hypotheses' words.
    """

    output: Output
    scores: Tensor
    pushes: Tensor


def with_presence(batch: Batch, presence: Tensor) -> Batch:
    """Return `batch` with a `presence` for each word, given for premises and then hypotheses."""
    premise, hypothesis = batch.split(presence)
    return batch._replace(
        premise=batch.premise._replace(presence=premise),
        hypothesis=batch.hypothesis._replace(presence=hypothesis),
    )


@torch.enable_grad()
def find_pushes(model: nn.Module, batch: Batch) -> Pushes:
    """Run `model` on `batch`, and attribute each label's score to the triplets."""
    presence = batch.premise.vectors.new_ones(batch.word_count, requires_grad=True)
    # cuDNN's LSTM has no backward pass in evaluation mode, so turn cuDNN off.
    with torch.backends.cudnn.flags(enabled=False):
        output = model(with_presence(batch, presence))
    scores = output.logits - output.logits.mean(1, keepdim=True)
    # A triplet affects only its own pair's scores, so one backward pass for each label is enough
    # for all the pairs.
    pushes = [
        torch.autograd.grad(label_scores.sum(), presence, retain_graph=True)[0]
        for label_scores in scores.T
    ]
    return Pushes(output, scores.detach(), torch.stack(pushes, 1))
