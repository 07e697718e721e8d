"""The built-in parser's network, which is trained in torch and shipped as four ONNX graphs.

Each of the four modules of `ParserNetwork` becomes one graph:

- `WordEmbedder` runs once for each distinct word.
- `HeadScorer` reads a padded batch of texts, and scores every word as the head of every other.
- `RelationScorer` names each arc, once the heads have been chosen.
- `TagScorer` gives the parts of speech and features, which prediction can do without.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nli.text.syntax.spelling import TABLE_ROWS

WIDTH = 64
HIDDEN = 96  # the units of a block that read a word together with its two neighbours
ATTENTION_HEADS = (0, 2, 0, 2, 2)  # in each block
KEY_WIDTH, VALUE_WIDTH = 16, 24  # of each attention head
EMBEDDER_HIDDEN = 192
ARC_WIDTH = 32
RELATION_WIDTH = 64
MASKED = -1e4  # a score so low that its probability is exactly zero

# The offset from one word to another is put in a bucket. These are the buckets' greatest distances,
# in either direction.
BUCKET_ENDS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36)
BUCKETS = 2 * len(BUCKET_ENDS) + 1
FARTHEST = BUCKET_ENDS[-1] + 1
BUCKET_BY_OFFSET = torch.tensor(
    [
        len(BUCKET_ENDS) + int(math.copysign(sum(abs(offset) > end for end in BUCKET_ENDS), offset))
        for offset in range(-FARTHEST, FARTHEST + 1)
    ]
)


def offset_buckets(offsets: Tensor) -> Tensor:
    """Return the bucket of each of the `offsets`, which are differences of positions."""
    return BUCKET_BY_OFFSET[offsets.clamp(-FARTHEST, FARTHEST) + FARTHEST]


class WordEmbedder(nn.Module):
    """Combines a word's pretrained vector, `vector_width` wide, with its spelling."""

    def __init__(self, vector_width: int) -> None:
        super().__init__()
        self.spelling = nn.Embedding(TABLE_ROWS, WIDTH)
        nn.init.normal_(self.spelling.weight, std=0.05)
        self.project = nn.Linear(vector_width, WIDTH)
        self.expand = nn.Linear(WIDTH, EMBEDDER_HIDDEN)
        self.contract = nn.Linear(EMBEDDER_HIDDEN, WIDTH)

    def forward(self, vectors: Tensor, spelling: Tensor) -> Tensor:
        """Return the embeddings [words, WIDTH].

        Args:
            vectors: [words, vector_width], with zeros for an unknown word.
            spelling: [words, features], from `spelling_features`.
        """
        words = self.project(vectors) + self.spelling(spelling).sum(1)
        return words + self.contract(self.expand(words).relu())


class Layout(NamedTuple):
    """What the blocks need to know about the shape of a padded batch.

    Attributes:
        windows: [texts, length, 3], the numbers of each word's left neighbour, itself and its right
            neighbour. The batch's words are numbered from 1, and 0 stands for no word.
        buckets: [length, length], the bucket of the offset from each word to each other word.
        mask: [texts, 1, length], with 0 for a word and `MASKED` for padding.
    """

    windows: Tensor
    buckets: Tensor
    mask: Tensor


def batch_layout(present: Tensor) -> Layout:
    """Return the layout for `present` [texts, length], which is 1 for a word and 0 for padding."""
    texts, length = present.shape
    numbers = (torch.arange(texts * length) + 1).view(texts, length) * present.long()
    none = torch.zeros_like(numbers[:, :1])
    padded = torch.cat([none, numbers, none], dim=1)
    positions = torch.arange(length)
    return Layout(
        windows=torch.stack([padded[:, :-2], numbers, padded[:, 2:]], dim=2),
        buckets=offset_buckets(positions - positions[:, None]),
        mask=(1 - present[:, None]) * MASKED,
    )


def with_neighbours(words: Tensor, windows: Tensor, zero: int = 0) -> Tensor:
    """Return each word between its two neighbours, as [texts, length, 3 * WIDTH].

    Args:
        words: [texts, length, WIDTH].
        windows: As in `Layout`.
        zero: The value that fills the place of a neighbour that does not exist.
    """
    table = torch.cat([torch.full((1, WIDTH), zero, dtype=words.dtype), words.view(-1, WIDTH)])
    return table.index_select(0, windows.flatten()).view(-1, windows.shape[1], 3 * WIDTH)


class NeighbourLinear(nn.Linear):
    """A linear layer over each word and its two neighbours, which is a convolution of width 3."""

    def forward(self, words: Tensor, windows: Tensor) -> Tensor:  # type: ignore[override]
        """Apply the layer to what `with_neighbours` makes of `words` and `windows`."""
        return super().forward(with_neighbours(words, windows))


class Block(nn.Module):
    """A residual block: each word reads its neighbours, and attends with `attention_heads`."""

    def __init__(self, attention_heads: int) -> None:
        super().__init__()
        self.neighbours = NeighbourLinear(3 * WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN + attention_heads * VALUE_WIDTH, WIDTH)
        self.parts = [KEY_WIDTH, KEY_WIDTH, VALUE_WIDTH] * attention_heads
        if attention_heads:
            self.attention = nn.Linear(WIDTH, sum(self.parts))
        # At first the heads look at nearby words, on the left and on the right in turn.
        steps = torch.arange(BUCKETS) - len(BUCKET_ENDS)
        self.offset_biases = nn.ParameterList(
            -0.4 * steps.abs() - 3.0 * (steps > 0 if head % 2 == 0 else steps < 0)
            for head in range(attention_heads)
        )

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        """Return the next `states` [texts, length, WIDTH] of a batch that has this `layout`."""
        words = functional.layer_norm(states, (WIDTH,))
        readings = [self.neighbours(words, layout.windows).relu()]
        parts = self.attention(words).split(self.parts, dim=2) if self.parts else ()
        # A loop over the heads is faster on a CPU than transposing them into an axis of their own.
        for head, offset_bias in enumerate(self.offset_biases):
            queries, keys, values = parts[3 * head : 3 * head + 3]
            scores = queries @ keys.transpose(1, 2) * KEY_WIDTH**-0.5
            scores = scores + offset_bias[layout.buckets].to(scores.dtype) + layout.mask
            readings.append(scores.softmax(2) @ values)
        return states + self.output(torch.cat(readings, dim=2))


class HeadScorer(nn.Module):
    """Encodes texts, and scores the possible heads of each word and the starts of sentences."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(map(Block, ATTENTION_HEADS))
        self.parts = [ARC_WIDTH, ARC_WIDTH, BUCKETS, 1]
        self.output = nn.Linear(WIDTH, sum(self.parts))

    def forward(self, embeddings: Tensor, present: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Score a padded batch.

        Args:
            embeddings: [texts, length, WIDTH].
            present: [texts, length], with 1 for a word and 0 for padding.

        Returns:
            The words' states [texts, length, WIDTH]; the scores [texts, dependent, head], where a
            word's score for itself is its score for being a root; and the logit that each word
            starts a sentence [texts, length].
        """
        states, layout = embeddings, batch_layout(present)
        for block in self.blocks:
            states = block(states, layout)
        states = functional.layer_norm(states, (WIDTH,))
        dependents, heads, offset_scores, starts = self.output(states).split(self.parts, dim=2)
        scores = dependents @ heads.transpose(1, 2) * ARC_WIDTH**-0.5 + layout.mask
        scores = scores + offset_scores.gather(2, layout.buckets.expand_as(scores))
        return states, scores, starts.squeeze(2)


class RelationScorer(nn.Module):
    """Scores each of a number of `relations` for the arc from each word's head."""

    def __init__(self, relations: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * WIDTH, RELATION_WIDTH)
        self.offset = nn.Embedding(BUCKETS, RELATION_WIDTH)
        nn.init.zeros_(self.offset.weight)
        self.output = nn.Linear(RELATION_WIDTH, relations)

    def forward(self, states: Tensor, heads: Tensor) -> Tensor:
        """Return the logits [words, relations].

        Args:
            states: [words, WIDTH], for any number of texts end to end.
            heads: [words], the row of each word's head in `states`. A root has its own row.
        """
        offsets = self.offset(offset_buckets(heads - torch.arange(heads.shape[0])))
        arcs = torch.cat([states, states.index_select(0, heads)], dim=1)
        return self.output((self.hidden(arcs) + offsets).relu())


class TagScorer(nn.Module):
    """Scores each of a number of `tags`. A tag is a part of speech with all of its features."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.output = nn.Linear(WIDTH, tags)

    def forward(self, states: Tensor) -> Tensor:
        """Map `states` [words, WIDTH] to logits [words, tags]."""
        return self.output(states)


class ParserNetwork(nn.Module):
    """The four modules of the parser.

    Args:
        vector_width: The width of the pretrained word vectors.
        relations: The number of dependency relations.
        tags: The number of tags.
    """

    def __init__(self, vector_width: int, relations: int, tags: int) -> None:
        super().__init__()
        self.words = WordEmbedder(vector_width)
        self.heads = HeadScorer()
        self.relations = RelationScorer(relations)
        self.tags = TagScorer(tags)
