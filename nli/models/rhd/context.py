"""Enhanced-RHD's context layer (Eq. 2 to 4), which mixes each word with its neighbours.

Every layer here takes the vectors of a batch's words, the premises' and then the hypotheses', and
returns new ones. As in the paper, `i` is the index of a word and `j` the index of its neighbour.

Shape letters: N words, W the width of a word vector, L the number of neighbours on each side.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nli.nn.batch import Batch
from nli.nn.packed import (
    gather_mix,
    gather_product,
    gather_sum,
    group_softmax,
    tanh_score,
    weighted_group_sums,
)
from nli.nn.recurrent import BiLSTM


class AttentionContext(nn.Module):
    """The weights and steps of Eq. 2 to 4. A subclass decides which words are neighbours.

    The network `r` (the paper's R) scores each neighbour of a word. The neighbours are averaged by
    the softmax of those scores, and the layer `f` (the paper's F) combines the word with that mean.

    Args:
        width: The width of the word vectors.
        hidden: The hidden width of `r`.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.r = nn.Sequential(
            nn.Linear(3 * width, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.Tanh(),
            nn.Linear(hidden, 1, bias=False),  # the softmax would cancel a bias
        )
        self.distance_weight = nn.Parameter(torch.zeros(()))  # λ in Eq. 3
        self.f = nn.Linear(2 * width, width)

    def _score_neighbours(
        self, words: Tensor, i: Tensor, j: Tensor, products: Tensor, product_index: Tensor
    ) -> Tensor:
        """Eq. 2: return R([words[i]; words[j]; words[i] * words[j]]) for each `i` and `j`.

        R's first layer is split into one block for each of its three inputs, so that each word is
        projected only once. (i, j) and (j, i) have the same product, so they share that too.

        Args:
            words: [N, W] The word vectors.
            i: The index of each word that attends.
            j: The index of the neighbour that it attends to.
            products: The distinct element-wise products of a word and a neighbour.
            product_index: The row of `products` that holds `words[i] * words[j]`.
        """
        weight, bias = self.r[0].parameters()
        w1, w2, w3 = weight.chunk(3, 1)
        terms = [linear(words, w1, bias), linear(words, w2), linear(products, w3)]
        hidden = gather_sum(terms, [i, j, product_index])
        del terms  # free their memory before the next layer runs
        return tanh_score(hidden.relu_(), self.r[2], self.r[4])

    def _combine(self, words: Tensor, context: Tensor) -> Tensor:
        """Eq. 4: combine `words` [N, W] with the average of their neighbours, `context` [N, W]."""
        return self.f(torch.cat([words, context], 1)).relu_()


class WindowContext(AttentionContext):
    """The paper's context layer, in which a word attends to itself and to the words around it.

    Args:
        width: The width of the word vectors.
        hidden: The hidden width of the network that scores neighbours.
        window: The number of neighbours on each side, which the paper calls L.
    """

    def __init__(self, width: int, hidden: int, window: int) -> None:
        super().__init__(width, hidden)
        self.window = window

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Return the `words` [N, W] of `batch` with their context mixed in, as [N, W]."""
        position, length = batch.positions_and_lengths
        window = self.window
        offset = torch.arange(-window, window + 1, device=words.device)
        neighbour_position = position[:, None] + offset  # [N, 2L+1]
        in_passage = (neighbour_position >= 0) & (neighbour_position < length[:, None])
        in_passage |= offset == 0  # so that a padding word also has something to attend to
        i = torch.arange(len(words), device=words.device)[:, None].expand_as(neighbour_position)
        j = torch.where(in_passage, i + offset, i)  # [N, 2L+1]

        # Eq. 2. Each word is multiplied only with itself and the L words after it. Its product
        # with an earlier word is found among that word's products.
        products = gather_product(words, i[:, window:].flatten(), words, j[:, window:].flatten())
        product_index = (torch.minimum(i, j) * (window + 1) + (j - i).abs()).flatten()
        scores = self._score_neighbours(words, i.flatten(), j.flatten(), products, product_index)

        # Eq. 3.
        scores = scores.view_as(j) + self.distance_weight * offset.abs()
        weights = scores.masked_fill(~in_passage, -torch.inf).softmax(1)
        context = gather_mix(words, j, weights)  # [N, W]

        return self._combine(words, context)  # Eq. 4


class TreeContext(AttentionContext):
    """A context layer in which a word attends to itself, its head and its dependents.

    The head and the dependents all count as being at distance 1. This is not in the paper.
    """

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Return the `words` [N, W] of `batch` with their context mixed in, as [N, W]."""
        count, head = len(words), batch.head_of_word
        word = torch.arange(count, device=words.device)
        # There are three blocks of N links: from each word to itself, from each word to its head,
        # and from each word's head to that word.
        i, j = torch.cat([word, word, head]), torch.cat([word, head, word])

        # Eq. 2. The third block has the same products as the second.
        products = gather_product(words, i[: 2 * count], words, j[: 2 * count])
        product_index = torch.cat([word, word + count, word + count])
        scores = self._score_neighbours(words, i, j, products, product_index)

        # Eq. 3. A root word is listed as its own head, and those links are masked.
        is_tree_edge = torch.arange(3 * count, device=words.device) >= count
        scores = scores + self.distance_weight * is_tree_edge
        weights = group_softmax(scores.masked_fill(is_tree_edge & (i == j), -torch.inf), i, count)
        [context] = weighted_group_sums(gather_sum([words], [j]), (weights, i, count))  # [N, W]

        return self._combine(words, context)  # Eq. 4


class RecurrentContext(BiLSTM):
    """The paper's alternative to Eq. 2 to 4, in which a bidirectional LSTM gives the context."""

    def forward(self, words: Tensor, batch: Batch) -> Tensor:  # type: ignore[override]
        """Return the LSTM's state at each of the `words` [N, W] of `batch`."""
        return torch.cat([side.words for side in super().forward(batch.split(words), batch.words)])
