"""Packed batches: the words of all passages end to end.

The host knows every list's size beforehand, so building a batch never waits for the device.
A list may be given a larger size than it needs, to fix its shape. The surplus then belongs to a
last, empty pair, the filler, which has no label and so no effect on any gradient.

Shape letters: B pairs, N words, K distinct heads, E the width of the word vectors.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nli.text.arrays import NO_LABEL, Arrays
from nli.text.cleaning.normalize import normalize
from nli.text.spans import TokenizedText

UNKNOWN_RELATION = 0  # known relations count from 1


class Sizes(NamedTuple):
    """The length of each list in a batch. The last four count cells, premise by hypothesis."""

    premise_words: int
    hypothesis_words: int
    premise_heads: int
    hypothesis_heads: int
    words_by_words: int
    words_by_heads: int
    heads_by_words: int
    heads_by_heads: int

    def swapped(self) -> "Sizes":
        """With premise and hypothesis exchanged."""
        return Sizes(*(self[k] for k in (1, 0, 3, 2, 4, 6, 5, 7)))


def round_up(size: int) -> int:
    """The next larger number of five significant bits. oneDNN builds a kernel for each shape."""
    return (size | (1 << max(size.bit_length() - 5, 3)) - 1) + 1


class Runs(NamedTuple):
    """A list that is made of one run of items for each pair."""

    length: Tensor  # [B]
    start: Tensor  # [B]
    pair: Tensor  # [items] the run that an item is in
    position: Tensor  # [items] its place there


def runs(length: Tensor, size: int) -> Runs:
    end, item = length.cumsum(0), torch.arange(size, device=length.device)
    pair = torch.searchsorted(end, item, right=True).clamp(max=len(length) - 1)
    start = end - length
    return Runs(length, start, pair, item - start.take(pair))


class Passages(NamedTuple):
    """The premises of a batch, or its hypotheses. Each word is the dependent of one triplet."""

    words: Runs
    vectors: Tensor  # [N, E]
    relation: Tensor  # [N]
    head: Tensor  # [N] an index into `heads`
    heads: Runs  # each passage's distinct heads
    head_word: Tensor  # [K] an index into `words`, or N for ROOT
    texts: Sequence[TokenizedText] = ()  # [B] for an encoder
    presence: Tensor | None = None  # [N] for explanations: 1 for a triplet, 0 if it is masked

    @property
    def governor(self) -> Tensor:
        """[N] each word's head as an index into `words`, where a root is its own."""
        head = self.head_word.take(self.head)
        return torch.where(head < len(head), head, torch.arange(len(head), device=head.device))


class Batch(NamedTuple):
    premise: Passages
    hypothesis: Passages
    label: Tensor  # [B]
    sizes: Sizes
    likeness: Tensor | None = None  # [cells, 2], from `refine.with_likeness`
    teacher: Tensor | None = None  # [B, its labels]

    @property
    def sides(self) -> tuple[Passages, Passages]:
        return self.premise, self.hypothesis

    @property
    def words(self) -> tuple[Runs, Runs]:
        return self.premise.words, self.hypothesis.words

    @property
    def vectors(self) -> Tensor:
        return torch.cat([side.vectors for side in self.sides])

    @property
    def governors(self) -> Tensor:
        """Each word's head among all words, where a root is its own."""
        later = self.hypothesis.governor + self.sizes.premise_words
        return torch.cat([self.premise.governor, later])

    @property
    def places(self) -> tuple[Tensor, Tensor]:
        """Each word's position, and its passage's length: the premises', then the hypotheses'."""
        position = torch.cat([side.position for side in self.words])
        return position, torch.cat([side.length.take(side.pair) for side in self.words])

    def split(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """A list of all words, as the premises' and the hypotheses'."""
        premise, hypothesis = words.split(list(self.sizes[:2]))
        return premise, hypothesis


class Dataset:
    """A split on a device, with its relations numbered as a model's `relations` number them."""

    def __init__(
        self,
        arrays: Arrays,
        relations: Sequence[str],
        device: torch.device | str = "cpu",
        with_texts: bool = False,
    ) -> None:
        def put(array: np.ndarray, *filler: int) -> Tensor:
            return torch.tensor(np.append(array, np.array(filler, array.dtype)), device=device)

        length = arrays.length.astype(np.int64)
        rows = {name: row for row, name in enumerate(relations, 1)}
        renumbered = np.array([rows.get(name, UNKNOWN_RELATION) for name in arrays.relations])
        head, head_count, head_position = _distinct_heads(arrays.head, length)

        self.device = torch.device(device)
        self.arrays = arrays if with_texts else None
        self.filler = len(arrays)  # the index of the empty pair
        self.vectors, self.word = torch.tensor(arrays.vectors, device=device), put(arrays.word)
        self.relation = put(renumbered.astype(np.int16)[arrays.relation])
        self.head, self.head_position = put(head), put(head_position)
        self.length, self.start = put(length, 0), put(arrays.start, 0)
        self.head_count = put(head_count, 0)
        self.head_start = put(head_count.cumsum() - head_count, 0)
        self.premise = put(arrays.premise, len(length))
        self.hypothesis = put(arrays.hypothesis, len(length))
        self.label = put(arrays.label, NO_LABEL).long()
        self.teacher = None
        if arrays.teacher is not None:
            self.teacher = torch.tensor(np.pad(arrays.teacher, [(0, 1), (0, 0)]), device=device)

        p, h = ([length[side], head_count[side]] for side in (arrays.premise, arrays.hypothesis))
        cells = [rows * columns for rows in p for columns in h]
        self.pair_sizes = np.stack([p[0], h[0], p[1], h[1], *cells], 1)  # on the host
        self.cost = cells[0] + p[0] + h[0]  # a word takes about as much memory as a cell

    def __len__(self) -> int:
        return self.filler

    def sizes(self, pairs: np.ndarray) -> Sizes:
        return Sizes(*self.pair_sizes[pairs].sum(0).tolist())

    def pieces(self, pairs: np.ndarray, budget: int) -> Iterator[np.ndarray]:
        """`pairs` in order, in pieces that cost at most `budget`. A dearer pair goes alone."""
        spent, start = np.append(0, self.cost[pairs].cumsum()), 0
        while start < len(pairs):
            stop = max(int(np.searchsorted(spent, spent[start] + budget, "right")) - 1, start + 1)
            yield pairs[start:stop]
            start = stop

    def index(self, pairs: np.ndarray) -> Tensor:
        """`pairs` on the device, sent without waiting."""
        index = torch.tensor(pairs)
        index = index.pin_memory() if self.device.type == "cuda" else index
        return index.to(self.device, non_blocking=True)

    def batch(self, pairs: np.ndarray) -> Batch:
        return self.gather(self.index(pairs), self.sizes(pairs))

    def rounded(self, pairs: np.ndarray) -> tuple[Tensor, Sizes]:
        """What `gather` takes for `pairs` and the filler, in sizes that recur between batches."""
        sizes = Sizes(*map(round_up, self.sizes(pairs)))
        return self.index(np.append(pairs, self.filler)), sizes

    def gather(self, index: Tensor, sizes: Sizes) -> Batch:
        """If `sizes` are not exact, each must exceed its need, and `index` end with the filler."""
        return Batch(
            self._passages(self.premise[index], sizes.premise_words, sizes.premise_heads),
            self._passages(self.hypothesis[index], sizes.hypothesis_words, sizes.hypothesis_heads),
            self.label[index],
            sizes,
            teacher=None if self.teacher is None else self.teacher[index],
        )

    def _passages(self, texts: Tensor, word_count: int, head_count: int) -> Passages:
        words = runs(self.length[texts], word_count)
        heads = runs(self.head_count[texts], head_count)
        # The clamps only keep the filler's items in bounds.
        word = (self.start[texts][words.pair] + words.position).clamp(max=len(self.word) - 1)
        slot = self.head_start[texts][heads.pair] + heads.position
        position = self.head_position[slot.clamp(max=len(self.head_position) - 1)]
        head_word = torch.where(position < 0, word_count, words.start[heads.pair] + position)
        return Passages(
            words=words,
            vectors=self.vectors.index_select(0, self.word[word]),
            relation=self.relation[word].long(),
            head=(heads.start[words.pair] + self.head[word]).clamp(max=head_count - 1),
            heads=heads,
            head_word=head_word.clamp(max=word_count),
            texts=() if self.arrays is None else _texts(self.arrays, texts.tolist()),
        )


def _texts(arrays: Arrays, indices: list[int]) -> list[TokenizedText]:
    real, filler = len(arrays.texts), TokenizedText("", [])
    return [
        TokenizedText(normalize(arrays.texts[k]), arrays.words(k)) if k < real else filler
        for k in indices
    ]


def _distinct_heads(head: np.ndarray, length: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each word's index among its text's distinct heads; their number; and their positions."""
    slots = length + 1  # every text has a slot for ROOT, then one for each word
    first = slots.cumsum() - slots
    slot = np.repeat(first + 1, length) + head
    used = np.zeros(slots.sum(), bool)
    used[slot] = True
    rank = used.cumsum(dtype=np.int32) - used
    count = np.add.reduceat(used, first, dtype=np.int64)
    index = rank[slot] - np.repeat(rank[first], length)
    position = np.flatnonzero(used) - np.repeat(first + 1, count)
    return index.astype(np.int16), count, position.astype(np.int16)
