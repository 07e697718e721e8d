"""Several triplet models that train side by side, each on its own loss, and answer together."""

from collections.abc import Iterable

import torch
from torch import nn

from nli.batch import Batch
from nli.models.output import Alignment, Output
from nli.models.refine import likeness
from nli.models.rhd import RHD


class Committee(nn.Module):
    """Its logits and its alignment are the means of its members'."""

    def __init__(self, members: Iterable[RHD]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members := list(members))
        self.with_likeness = members[0].settings.likeness

    def forward(self, batch: Batch) -> Output:
        if self.with_likeness:
            batch = batch._replace(likeness=likeness(batch))
        outputs = [member(batch) for member in self.members]
        votes = torch.stack([output.logits for output in outputs])
        premise = torch.stack([output.alignment.premise for output in outputs]).mean(0)
        hypothesis = torch.stack([output.alignment.hypothesis for output in outputs]).mean(0)
        return Output(
            votes.mean(0), Alignment(outputs[0].alignment.cells, premise, hypothesis), votes
        )
