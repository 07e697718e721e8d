"""Arcs: dependency arcs carry the context, and the answer is the sum of the words' votes.

Shape letters: B pairs, N words (the premises', then the hypotheses'), C cells, D the width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from nli.models.arcs.links import LIKENESSES, Links, links_of
from nli.models.arcs.settings import ArcsSettings
from nli.nn.attention import align, attend
from nli.nn.batch import Batch
from nli.nn.output import Alignment, Output, OutputLayer, Shape
from nli.nn.packed import Dropout, gather_sum, group_sum, inner_products


class Messages(nn.Module):
    """A word hears its head and its dependents, gated by their relation, and its two neighbours."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(width), nn.Linear(5 * width, width)
        self.gates = nn.Parameter(0.5 * torch.randn(2, relations, width))

    def forward(self, words: Tensor, links: Links) -> Tensor:
        own = self.norm(words)
        down, up = (gather_sum([x], [links.relation]) * links.has_head for x in self.gates + 0.5)
        head = gather_sum([own], [links.head]) * down
        dependents = group_sum(own * up, links.head, len(own)).to(own.dtype)
        before, after = own.roll(1, 0) * links.has_before, own.roll(-1, 0) * links.has_after
        return words + gelu(self.mix(torch.cat([own, head, dependents, before, after], 1)))


class Meeting(nn.Module):
    """A word aligns with the other passage, and is compared with what it meets there."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.key = nn.LayerNorm(width), nn.Linear(width, width, bias=False)
        self.trust = nn.Parameter(torch.tensor([2.0, 3.0] + [0.5] * (LIKENESSES - 2)))
        self.compare = nn.Linear(3 * width, width)  # Eq. 5, whose a - b the other terms span
        self.likeness = nn.Linear(LIKENESSES, width, bias=False)
        with torch.no_grad():  # so that it starts from that difference
            self.compare.weight[:, width : 2 * width] = -self.compare.weight[:, :width]

    def forward(self, words: Tensor, links: Links, batch: Batch) -> tuple[Tensor, Alignment]:
        own, cells = self.norm(words), links.cells
        scores = inner_products(*batch.split(self.key(own)), cells) / own.shape[1] ** 0.5
        alignment = align(scores + links.likeness @ self.trust, cells)
        met = torch.cat(attend(*batch.split(own), alignment)).to(own.dtype)
        likeness = [
            group_sum(alignment.premise[:, None] * links.likeness, cells.row, cells.rows),
            group_sum(alignment.hypothesis[:, None] * links.likeness, cells.column, cells.columns),
        ]
        compared = self.compare(torch.cat([own, met, own * met], 1))
        return words + gelu(compared + self.likeness(torch.cat(likeness))), alignment


class Arcs(nn.Module):
    def __init__(self, settings: ArcsSettings, shape: Shape) -> None:
        super().__init__()
        width, blocks = settings.hidden, range(settings.blocks)
        self.dropout, self.word = Dropout(settings.dropout), nn.Linear(shape.vector_width, width)
        self.roles = nn.Parameter(0.1 * torch.randn(shape.relations, width))
        self.sides = nn.Parameter(0.1 * torch.randn(2, width))
        self.context = Messages(width, shape.relations)
        self.meetings = nn.ModuleList(Meeting(width) for _ in blocks)
        self.messages = nn.ModuleList(Messages(width, shape.relations) for _ in blocks)
        ballot = OutputLayer(width, shape.labels)
        self.vote = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), ballot)
        with torch.no_grad():
            for weight in ballot.parameters():
                weight.mul_(0.1)

    def forward(self, batch: Batch) -> Output:
        links, alignments = links_of(batch), []
        side = torch.cat([x.expand(n, -1) for x, n in zip(self.sides, batch.sizes, strict=False)])
        words = self.word(self.dropout(batch.vectors)) + gather_sum([self.roles], [links.relation])
        words = self.context(words, links) + side  # [N, D]
        for meeting, messages in zip(self.meetings, self.messages, strict=True):
            words, alignment = meeting(words, links, batch)
            words = messages(words, links)
            alignments.append(alignment)
        totals = []
        for votes, each in zip(batch.split(self.vote(words)), batch.sides, strict=True):
            votes = votes if each.presence is None else votes * each.presence[:, None]
            totals.append(group_sum(votes, each.words.pair, len(batch.label)))
        return Output(totals[0] + totals[1], alignments[0])  # [B, labels]
