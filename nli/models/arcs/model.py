"""The layers of the arcs model.

Shape letters: B pairs, N words (those of all premises, then those of all hypotheses), and D the
hidden width. The attribute names of the layers are the keys of stored weights, so they stay fixed.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from nli.models.arcs.cells import Cells, PackedCells, Weights
from nli.models.arcs.links import SIMILARITY_FEATURES, Links, Words, link
from nli.models.arcs.settings import ArcsSettings
from nli.nn.batch import Batch
from nli.nn.output import Alignment, ModelShape, Output, OutputLayer
from nli.nn.packed import Dropout, gather_sum, group_sum, word_grid


class MessagePassing(nn.Module):
    """Updates each word from its head, its dependents, and the words before and after it.

    A message along a dependency arc is multiplied by a learnt gate, which depends on the arc's
    relation and on the message's direction.

    Args:
        width: The hidden width D.
        relations: The number of dependency relations.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(width), nn.Linear(5 * width, width)
        self.gates = nn.Parameter(0.5 * torch.randn(2, relations, width))

    def forward(self, states: Tensor, links: Links) -> Tensor:
        """Return the words' [N, D] `states` after one round of messages along `links`."""
        normed, head = self.norm(states), links.words.head
        # A root has no arc to a head, so it gets a gate of zeros.
        gate = torch.where(links.is_root, self.gates.shape[1], links.words.relation)
        down_gate, up_gate = (
            gather_sum([_with_zero_row(gates)], [gate]) for gates in (self.gates + 0.5).unbind()
        )
        from_head = gather_sum([normed], [head]) * down_gate
        from_dependents = group_sum(normed * up_gate, head, normed.shape[0]).to(normed.dtype)
        padded = _with_zero_row(normed)
        before, after = gather_sum([padded], [links.before]), gather_sum([padded], [links.after])
        messages = torch.cat([normed, from_head, from_dependents, before, after], 1)
        return states + gelu(self.mix(messages))


class CrossAttention(nn.Module):
    """Lets each word attend to the other passage, and compares it with what it finds there.

    Args:
        width: The hidden width D.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.key = nn.LayerNorm(width), nn.Linear(width, width, bias=False)
        # The weight of each similarity feature in the attention score.
        self.trust = nn.Parameter(torch.tensor([2.0, 3.0] + [0.5] * (SIMILARITY_FEATURES - 2)))
        # This is Eq. 5 of the RHD paper on [a, b, a * b]. The paper's a - b is left out, since a
        # linear layer can compute it from a and b. The weights start out as that difference.
        self.compare = nn.Linear(3 * width, width)
        self.likeness = nn.Linear(SIMILARITY_FEATURES, width, bias=False)
        with torch.no_grad():
            self.compare.weight[:, width : 2 * width] = -self.compare.weight[:, :width]

    def forward(self, states: Tensor, links: Links) -> tuple[Tensor, Weights]:
        """Return the words' updated [N, D] `states`, and the attention weights over `links`."""
        normed, cells = self.norm(states), links.cells
        scores = cells.inner_products(self.key(normed)) / normed.shape[1] ** 0.5
        weights = cells.softmax(scores + torch.tensordot(self.trust, links.similarity, 1))
        attended = cells.attend(normed, weights).to(normed.dtype)
        compared = self.compare(torch.cat([normed, attended, normed * attended], 1))
        similarity = self.likeness(cells.average(links.similarity, weights))
        return states + gelu(compared + similarity), weights


class Arcs(nn.Module):
    """The whole model: message passing, blocks of cross-attention and messages, and the votes.

    Args:
        settings: The width, the number of blocks and the dropout.
        shape: The sizes that the data gives.
    """

    def __init__(self, settings: ArcsSettings, shape: ModelShape) -> None:
        super().__init__()
        width, blocks = settings.hidden, range(settings.blocks)
        self.dropout, self.word = Dropout(settings.dropout), nn.Linear(shape.vector_width, width)
        # `roles` embeds a word's dependency relation, and `sides` says which passage it is in.
        self.roles = nn.Parameter(0.1 * torch.randn(shape.relations, width))
        self.sides = nn.Parameter(0.1 * torch.randn(2, width))
        self.context = MessagePassing(width, shape.relations)
        # Each block is one cross-attention layer of `meetings`, and then one layer of `messages`.
        self.meetings = nn.ModuleList(CrossAttention(width) for _ in blocks)
        self.messages = nn.ModuleList(MessagePassing(width, shape.relations) for _ in blocks)
        output = OutputLayer(width, shape.labels)
        self.vote = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), output)
        with torch.no_grad():  # The votes are summed, so they must start small.
            for weight in output.parameters():
                weight.mul_(0.1)

    def votes(self, words: Words, cells: Cells) -> tuple[Tensor, Weights]:
        """Return the [N, labels] votes of `words`, and the first block's weights over `cells`."""
        links, all_weights = link(words, cells), []
        states = self.word(self.dropout(words.vectors)) + gather_sum([self.roles], [words.relation])
        states = self.context(states, links) + gather_sum([self.sides], [words.side])  # [N, D]
        for cross_attention, message_passing in zip(self.meetings, self.messages, strict=True):
            states, weights = cross_attention(states, links)
            states = message_passing(states, links)
            all_weights.append(weights)
        return self.vote(states), all_weights[0]

    def forward(self, batch: Batch) -> Output:
        """Return the [B, labels] logits of `batch`, and the first block's alignment."""
        grid = word_grid(batch)
        votes, weights = self.votes(_words_of(batch), PackedCells(grid))
        totals = []
        for side_votes, side in zip(batch.split(votes), batch.sides, strict=True):
            if side.presence is not None:
                side_votes = side_votes * side.presence[:, None]
            totals.append(group_sum(side_votes, side.words.pair, len(batch.label)))
        return Output(totals[0] + totals[1], Alignment(grid, *weights))


def _with_zero_row(table: Tensor) -> Tensor:
    return torch.cat([table, table.new_zeros(1, table.shape[1])])


def _words_of(batch: Batch) -> Words:
    position, passage_length = batch.positions_and_lengths
    index = torch.arange(len(position), device=position.device)
    return Words(
        vectors=batch.vectors,
        relation=torch.cat([side.relation for side in batch.sides]),
        side=(index >= batch.sizes.premise_words).long(),
        head=batch.head_of_word,
        before=index - (position > 0).long(),
        after=index + (position + 1 < passage_length).long(),
    )
