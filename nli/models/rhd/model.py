"""RHD and Enhanced-RHD, with the equation numbers of Du, Zong and Su.

Shape letters: B pairs, N words (one triplet each), C cells (pairs of triplets), W the width of
words, D the hidden width.
"""

import torch
from torch import nn

from nli.models.rhd.compare import Table
from nli.nn.batch import Batch
from nli.nn.output import Output


class RHD(nn.Module):
    """`build.py` chooses the parts. In the paper's models, `rounds` and `compose` do nothing."""

    adapt: nn.Module
    context: nn.Module
    root: nn.Parameter  # [1, W] the head of a sentence's root
    match: nn.Module
    score: nn.Module
    merge: nn.Module
    pool: nn.Module
    dropout: nn.Module
    q: nn.Module
    rounds: nn.Module
    compose: nn.Module

    def __init__(self, **parts: nn.Module | nn.Parameter) -> None:
        super().__init__()
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, batch: Batch) -> Output:
        words, relations = self.adapt(batch)  # Eq. 1, [N, W]
        words = self.context(words, batch)  # Eq. 2 to 4
        words, earlier = self.rounds(words, batch)
        table = Table.of(batch, words, relations, self.root)  # each triplet against each other
        v = self.match(table)  # Eq. 5 to 7, [C, D]
        e = self.score(v, table)  # Eq. 8, [C]
        merged, alignment = self.merge(v, e, table)  # Eq. 9, [N, D]
        merged = self.compose(torch.cat(merged), batch)
        overall = self.pool(merged, batch)  # Eq. 10, [B, 4D]
        logits = self.q(self.dropout(overall))  # Eq. 11
        return Output(logits, [*earlier, alignment][0])  # rounds leave Eq. 9's weights diffuse
