"""Several triplet models that train side by side, each on its own loss, and answer together."""

from collections.abc import Sequence

import torch
from torch import nn

from nli.nn.batch import Batch
from nli.nn.output import Output


class Committee(nn.Module):
    """Its logits are the mean of its members', and its alignment is the first one's.

    If it is `led`, its first member reads an encoder and counts as much as all the others.
    """

    def __init__(self, members: Sequence[nn.Module], led: bool) -> None:
        super().__init__()
        self.members, self.led = nn.ModuleList(members), led

    def forward(self, batch: Batch) -> Output:
        outputs = [member(batch) for member in self.members]
        votes = torch.stack([output.logits for output in outputs])
        if self.led:  # the first is repeated until it is half of them
            outputs += outputs[:1] * (len(outputs) - 2)
        logits = torch.stack([output.logits for output in outputs]).mean(0)
        return Output(logits, outputs[0].alignment, votes)
