"""Several triplet models that train side by side, each on its own loss, and answer together."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nli.batch import Batch
from nli.models.output import Alignment, Output
from nli.models.refine import with_likeness
from nli.models.rhd import RHD


class Committee(nn.Module):
    """Its logits and its alignment are the means of its members'.

    If the first member reads an encoder, it counts as much as all the others together.
    """

    def __init__(self, members: Sequence[RHD]) -> None:
        super().__init__()
        self.members, self.settings = nn.ModuleList(members), members[0].settings

    def forward(self, batch: Batch) -> Output:
        batch = with_likeness(batch) if self.settings.likeness else batch  # once for all
        outputs = [member(batch) for member in self.members]
        votes = torch.stack([output.logits for output in outputs])
        premise = self._mean(torch.stack([output.alignment.premise for output in outputs]))
        hypothesis = self._mean(torch.stack([output.alignment.hypothesis for output in outputs]))
        return Output(
            self._mean(votes), Alignment(outputs[0].alignment.cells, premise, hypothesis), votes
        )

    def _mean(self, each: Tensor) -> Tensor:
        return (each[0] + each[1:].mean(0)) / 2 if self.settings.encoder else each.mean(0)
