"""An ensemble of RHD models, which this project calls a committee."""

from collections.abc import Sequence

import torch
from torch import nn

from nli.nn.batch import Batch
from nli.nn.output import Output


class Committee(nn.Module):
    """An ensemble whose logits are the mean of its members' logits.

    The members train side by side on the same batches, but each one on its own loss.

    Args:
        members: The models.
        first_counts_half: Whether the first member counts as much as all the others together.
            This is set when the first member has a pretrained encoder, which the others lack.
    """

    def __init__(self, members: Sequence[nn.Module], first_counts_half: bool) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.first_counts_half = first_counts_half

    def forward(self, batch: Batch) -> Output:
        """Return the mean logits for `batch`, the first member's alignment, and all the logits."""
        outputs = [member(batch) for member in self.members]
        to_average = [output.logits for output in outputs]
        member_logits = torch.stack(to_average)
        if self.first_counts_half:  # repeat the first member until it makes up half of the list
            to_average += [to_average[0]] * (len(outputs) - 2)
        return Output(torch.stack(to_average).mean(0), outputs[0].alignment, member_logits)
