"""Several triplet models that train side by side, each on its own loss, and answer together."""

from collections.abc import Sequence

import torch
from torch import nn

from nli.features.batch import Batch
from nli.layers.output import Output
from nli.models.rhd.model import RHD
from nli.models.rhd.refine import with_likeness


class Committee(nn.Module):
    """Its logits are the mean of its members', and its alignment is the first one's.

    If the first member reads an encoder, it counts as much as all the others together.
    """

    def __init__(self, members: Sequence[RHD]) -> None:
        super().__init__()
        self.members, self.settings = nn.ModuleList(members), members[0].settings

    def forward(self, batch: Batch) -> Output:
        batch = with_likeness(batch) if self.settings.likeness else batch  # once for all
        outputs = [member(batch) for member in self.members]
        votes = torch.stack([output.logits for output in outputs])
        if self.settings.encoder:  # the first is repeated until it is half of them
            outputs += outputs[:1] * (len(outputs) - 2)
        logits = torch.stack([output.logits for output in outputs]).mean(0)
        return Output(logits, outputs[0].alignment, votes)
