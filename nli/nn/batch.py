"""Packed batches, in which the words of all passages lie end to end.

A passage is a premise or a hypothesis, and a pair is one of each. Every passage comes with a
dependency parse, so each word has a head (its parent in the tree) and a relation to that head.
The head of a sentence's root word is a special item called ROOT. A word together with its
relation and its head is a triplet, so there is one triplet for each word.

The CPU knows the size of every tensor in a batch beforehand, so building a batch never waits for
the GPU. A batch may also be made larger than it needs to be, so that different batches have the
same shapes. The extra items are padding. They belong to an empty pair at the end of the batch,
called the filler, which has no label and therefore no effect on any gradient. Premises and
hypotheses are in separate tensors, and each of those ends with its own padding.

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


class Sizes(NamedTuple):
    """The number of items of each kind in a batch, summed over its pairs.

    The last four count cells. A cell combines an item of a premise with an item of the same
    pair's hypothesis, as one entry of an attention matrix does.

    Attributes:
        premise_words: The words of all premises.
        hypothesis_words: The words of all hypotheses.
        premise_heads: The distinct heads of all premises, including each one's ROOT.
        hypothesis_heads: The distinct heads of all hypotheses, including each one's ROOT.
        words_by_words: The cells of a premise word with a hypothesis word.
        words_by_heads: The cells of a premise word with a hypothesis head.
        heads_by_words: The cells of a premise head with a hypothesis word.
        heads_by_heads: The cells of a premise head with a hypothesis head.
    """

    premise_words: int
    hypothesis_words: int
    premise_heads: int
    hypothesis_heads: int
    words_by_words: int
    words_by_heads: int
    heads_by_words: int
    heads_by_heads: int

    def swapped(self) -> "Sizes":
        """Return the sizes of the same batch with premises and hypotheses exchanged."""
        return Sizes(
            premise_words=self.hypothesis_words,
            hypothesis_words=self.premise_words,
            premise_heads=self.hypothesis_heads,
            hypothesis_heads=self.premise_heads,
            words_by_words=self.words_by_words,
            words_by_heads=self.heads_by_words,
            heads_by_words=self.words_by_heads,
            heads_by_heads=self.heads_by_heads,
        )


def round_up(size: int) -> int:
    """Return the least multiple of 8 above `size` that has at most five significant bits.

    oneDNN, which runs many of PyTorch's CPU operations, builds a kernel for each new tensor shape.
    Rounding sizes up makes the same few shapes recur, so that those kernels are reused.
    """
    step = 2 ** max(size.bit_length() - 5, 3)
    return (size // step + 1) * step


class Runs(NamedTuple):
    """The layout of a packed list, in which each pair has one run of consecutive items.

    For example, runs of `length` [2, 3] have `start` [0, 2], `pair` [0, 0, 1, 1, 1] and
    `position` [0, 1, 0, 1, 2].

    Attributes:
        length: [B] The number of items in each run.
        start: [B] The index of each run's first item.
        pair: [items] The run that each item belongs to.
        position: [items] Each item's position within its run.
    """

    length: Tensor
    start: Tensor
    pair: Tensor
    position: Tensor


def runs(length: Tensor, size: int) -> Runs:
    """Return the layout of a packed list.

    Args:
        length: [B] The number of items in each run.
        size: The number of items in the list. Items beyond the sum of `length` are padding, and
            are assigned to the last run.
    """
    end, item = length.cumsum(0), torch.arange(size, device=length.device)
    pair = torch.searchsorted(end, item, right=True).clamp(max=len(length) - 1)
    start = end - length
    return Runs(length, start, pair, item - start.take(pair))


class Passages(NamedTuple):
    """One side of a batch: either all its premises or all its hypotheses.

    Attributes:
        words: How the N words are divided into passages.
        vectors: [N, E] Each word's static vector, such as its GloVe vector.
        relation: [N] The number of each word's dependency relation.
        head: [N] Each word's head, as an index into the K distinct heads.
        heads: How the K distinct heads are divided into passages. A head is listed once, however
            many dependents it has.
        head_word: [K] Each distinct head as an index into the words, or N if it is ROOT.
        texts: [B] Each passage's text and words. It is filled in only for models that read text
            with a pretrained encoder.
        presence: [N] A multiplier for each word's triplet: 1 to keep it, or 0 to mask it. It is
            set only to explain a prediction (see `nli.nn.pushes`).
    """

    words: Runs
    vectors: Tensor
    relation: Tensor
    head: Tensor
    heads: Runs
    head_word: Tensor
    texts: Sequence[TokenizedText] = ()
    presence: Tensor | None = None

    @property
    def head_of_word(self) -> Tensor:
        """[N] Each word's head as an index into the words. A root word points to itself."""
        head = self.head_word.take(self.head)
        return torch.where(head < len(head), head, torch.arange(len(head), device=head.device))


class Batch(NamedTuple):
    """The input of every model: some pairs, in packed form.

    Where a method speaks of all words, it means the premises' words followed by the hypotheses'.

    Attributes:
        premise: The premises.
        hypothesis: The hypotheses.
        label: [B] Each pair's label, numbered as in `Arrays.label`.
        sizes: The number of items of each kind, including any padding.
        likeness: [cells, 2] For each premise word and hypothesis word, whether they are the same
            and the cosine of their vectors. `nli.models.rhd.refine.with_likeness` fills it in.
        teacher: [B, teacher's labels] The probabilities that a teacher model gave, for
            distillation. A row is all zeros if the teacher did not score that pair.
    """

    premise: Passages
    hypothesis: Passages
    label: Tensor
    sizes: Sizes
    likeness: Tensor | None = None
    teacher: Tensor | None = None

    @property
    def sides(self) -> tuple[Passages, Passages]:
        """The premises and the hypotheses."""
        return self.premise, self.hypothesis

    @property
    def words(self) -> tuple[Runs, Runs]:
        """The layout of the premises' words and the layout of the hypotheses' words."""
        return self.premise.words, self.hypothesis.words

    @property
    def word_count(self) -> int:
        """The number of all words, including any padding."""
        return self.sizes.premise_words + self.sizes.hypothesis_words

    @property
    def vectors(self) -> Tensor:
        """[all words, E] The static vectors of all words."""
        return torch.cat([side.vectors for side in self.sides])

    @property
    def head_of_word(self) -> Tensor:
        """[all words] Each word's head as an index into all words. A root word points to itself."""
        in_hypotheses = self.hypothesis.head_of_word + self.sizes.premise_words
        return torch.cat([self.premise.head_of_word, in_hypotheses])

    @property
    def positions_and_lengths(self) -> tuple[Tensor, Tensor]:
        """Each word's position in its passage, and the passage's length, as [all words] each."""
        position = torch.cat([side.position for side in self.words])
        return position, torch.cat([side.length.take(side.pair) for side in self.words])

    def split(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Split `words`, which has a row for each of all words, into premises and hypotheses."""
        premise, hypothesis = words.split([self.sizes.premise_words, self.sizes.hypothesis_words])
        return premise, hypothesis


class Dataset:
    """One split of a corpus, held on a device, from which batches are gathered.

    The methods take `pairs`, a NumPy array of the indices of some pairs in the split.

    Args:
        arrays: The split.
        relations: The names of the dependency relations that the model knows. They are numbered
            from 1 in this order, and every other relation becomes 0.
        device: Where to keep the tensors.
        with_texts: Whether batches should include the passages' texts, which an encoder needs.

    Attributes:
        filler: The index of the empty pair that pads a batch. It comes after the real pairs.
        label: [pairs + 1] Each pair's label, and then the filler's `NO_LABEL`.
        teacher: [pairs + 1, teacher's labels] A teacher model's probabilities, if there are any.
        pair_sizes: [pairs, 8] The `Sizes` of each pair alone, as a NumPy array.
        cost: [pairs] A measure of the memory that each pair needs: its words, plus its cells of a
            premise word with a hypothesis word. A word takes about as much memory as a cell.
    """

    def __init__(
        self,
        arrays: Arrays,
        relations: Sequence[str],
        device: torch.device | str = "cpu",
        with_texts: bool = False,
    ) -> None:
        def to_device(array: np.ndarray, *filler: int) -> Tensor:
            """Copy `array` to the device, with the filler's value appended if one is given."""
            return torch.tensor(np.append(array, np.array(filler, array.dtype)), device=device)

        length = arrays.length.astype(np.int64)
        head, head_count, head_position = _distinct_heads(arrays.head, length)

        self.device = torch.device(device)
        self.arrays = arrays if with_texts else None
        self.filler = len(arrays)
        self.vectors = torch.tensor(arrays.vectors, device=device)
        self.head_position = to_device(head_position)

        # These have an entry for each word of each text.
        self.word = to_device(arrays.word)
        self.relation = to_device(
            arrays.relation_numbers(relations).astype(np.int16)[arrays.relation]
        )
        self.head = to_device(head)

        # These have an entry for each text, and one more for the filler's empty text.
        self.length, self.start = to_device(length, 0), to_device(arrays.start, 0)
        self.head_count = to_device(head_count, 0)
        self.head_start = to_device(head_count.cumsum() - head_count, 0)

        # These have an entry for each pair, and one more for the filler.
        empty_text = len(length)
        self.premise = to_device(arrays.premise, empty_text)
        self.hypothesis = to_device(arrays.hypothesis, empty_text)
        self.label = to_device(arrays.label, NO_LABEL).long()
        self.teacher = None
        if arrays.teacher is not None:
            self.teacher = torch.tensor(np.pad(arrays.teacher, [(0, 1), (0, 0)]), device=device)

        # These stay on the CPU, so that a batch's sizes are known without asking the device.
        premise_words, hypothesis_words = length[arrays.premise], length[arrays.hypothesis]
        premise_heads, hypothesis_heads = head_count[arrays.premise], head_count[arrays.hypothesis]
        items = [premise_words, hypothesis_words, premise_heads, hypothesis_heads]
        cells = [
            rows * columns
            for rows in (premise_words, premise_heads)
            for columns in (hypothesis_words, hypothesis_heads)
        ]
        self.pair_sizes = np.stack(items + cells, 1)
        self.cost = premise_words * hypothesis_words + premise_words + hypothesis_words

    def __len__(self) -> int:
        """Return the number of pairs, not counting the filler."""
        return self.filler

    def sizes(self, pairs: np.ndarray) -> Sizes:
        """Return the exact sizes of a batch of `pairs`."""
        return Sizes(*self.pair_sizes[pairs].sum(0).tolist())

    def micro_batches(self, pairs: np.ndarray, budget: int) -> Iterator[np.ndarray]:
        """Split `pairs`, in order, into micro-batches whose total `cost` is at most `budget`.

        A pair that costs more than the budget gets a micro-batch of its own.
        """
        cost_before = np.append(0, self.cost[pairs].cumsum())
        start = 0
        while start < len(pairs):
            stop = int(np.searchsorted(cost_before, cost_before[start] + budget, "right")) - 1
            stop = max(stop, start + 1)
            yield pairs[start:stop]
            start = stop

    def index(self, pairs: np.ndarray) -> Tensor:
        """Return `pairs` as a tensor on the device, without waiting for the copy to finish."""
        index = torch.tensor(pairs)
        if self.device.type == "cuda":
            index = index.pin_memory()
        return index.to(self.device, non_blocking=True)

    def batch(self, pairs: np.ndarray) -> Batch:
        """Return a batch of exactly `pairs`, with no filler and no padding."""
        return self.gather(self.index(pairs), self.sizes(pairs))

    def with_padding(self, pairs: np.ndarray) -> tuple[Tensor, Sizes]:
        """Return the arguments of `gather` for a padded batch of `pairs`.

        The filler is added as the last pair, and every size is rounded up by `round_up`, so that
        the same shapes recur from batch to batch.
        """
        sizes = Sizes(*map(round_up, self.sizes(pairs)))
        return self.index(np.append(pairs, self.filler)), sizes

    def gather(self, index: Tensor, sizes: Sizes) -> Batch:
        """Build a batch on the device.

        Args:
            index: [B] The indices of the pairs, on the device.
            sizes: The sizes that the batch should have. Either all of them are exact, or all of
                them are larger than the pairs need and `index` ends with the filler.
        """
        return Batch(
            self._passages(self.premise[index], sizes.premise_words, sizes.premise_heads),
            self._passages(self.hypothesis[index], sizes.hypothesis_words, sizes.hypothesis_heads),
            self.label[index],
            sizes,
            teacher=None if self.teacher is None else self.teacher[index],
        )

    def _passages(self, texts: Tensor, word_count: int, head_count: int) -> Passages:
        """Gather the texts with the indices `texts`, padded to so many words and heads."""
        words = runs(self.length[texts], word_count)
        heads = runs(self.head_count[texts], head_count)
        # `word` and `head` are indices into the whole split. The clamps in this method only keep
        # the indices of padding items in bounds.
        word = (self.start[texts][words.pair] + words.position).clamp(max=len(self.word) - 1)
        head = self.head_start[texts][heads.pair] + heads.position
        position = self.head_position[head.clamp(max=len(self.head_position) - 1)]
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
    """Return the texts with these `indices`. An index past the end is the filler's empty text."""
    return [
        TokenizedText(normalize(arrays.texts[index]), arrays.words(index))
        if index < len(arrays.texts)
        else TokenizedText("", [])
        for index in indices
    ]


def _distinct_heads(head: np.ndarray, length: np.ndarray) -> tuple[np.ndarray, ...]:
    """List the distinct heads of each text.

    Args:
        head: [words] The position of each word's head in its text, or -1 for ROOT.
        length: [texts] The number of words in each text.

    Returns:
        Three arrays: [words] the index of each word's head among its text's distinct heads,
        [texts] the number of distinct heads, and [distinct heads] the position of each in its
        text, or -1 for ROOT.
    """
    slots = length + 1  # every text has a slot for ROOT, and then one for each word
    root_slot = slots.cumsum() - slots
    head_slot = np.repeat(root_slot + 1, length) + head
    is_head = np.zeros(slots.sum(), bool)
    is_head[head_slot] = True
    heads_before = is_head.cumsum(dtype=np.int32) - is_head
    count = np.add.reduceat(is_head, root_slot, dtype=np.int64)
    index = heads_before[head_slot] - np.repeat(heads_before[root_slot], length)
    position = np.flatnonzero(is_head) - np.repeat(root_slot + 1, count)
    return index.astype(np.int16), count, position.astype(np.int16)
