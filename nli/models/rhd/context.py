"""Enhanced-RHD's context layer. Shape letters: N words, L the window's reach."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from nli.nn.batch import Batch
from nli.nn.packed import gather_mix, gather_product, gather_sum, group_softmax, merge, tanh_score
from nli.nn.recurrent import BiLSTM


class Context(nn.Module):
    """Eq. 2 to 4: each word enhanced by its neighbours, in a window or in the tree."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.r = nn.Sequential(
            nn.Linear(3 * width, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.Tanh(),
            nn.Linear(hidden, 1, bias=False),  # the softmax would cancel a bias
        )
        self.distance_weight = nn.Parameter(torch.zeros(()))  # λ
        self.f = nn.Linear(2 * width, width)

    def _associate(
        self, words: Tensor, i: Tensor, j: Tensor, product: Tensor, shared: Tensor
    ) -> Tensor:
        """Eq. 2. The first layer is split like G, and (j, i) shares its product with (i, j)."""
        first, bias = self.r[0].parameters()
        w1, w2, w3 = first.chunk(3, 1)
        hidden = gather_sum(
            [linear(words, w1, bias), linear(words, w2), linear(product, w3)], [i, j, shared]
        )
        return tanh_score(hidden.relu_(), self.r[2], self.r[4])

    def _enhance(self, words: Tensor, context: Tensor) -> Tensor:
        return self.f(torch.cat([words, context], 1)).relu_()  # Eq. 4


class WindowContext(Context):
    def __init__(self, width: int, hidden: int, window: int) -> None:
        super().__init__(width, hidden)
        self.window = window

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        position, length = batch.places
        count, reach = len(words), self.window
        offset = torch.arange(-reach, reach + 1, device=words.device)
        place = position[:, None] + offset
        inside = ((place >= 0) & (place < length[:, None])) | (offset == 0)
        i = torch.arange(count, device=words.device)[:, None].expand_as(place)
        j = torch.where(inside, i + offset, i)  # [N, 2L+1]

        product = gather_product(words, i[:, reach:].flatten(), words, j[:, reach:].flatten())
        shared = torch.minimum(i, j) * (reach + 1) + (j - i).abs()
        association = self._associate(words, i.flatten(), j.flatten(), product, shared.flatten())
        scores = association.view_as(j) + self.distance_weight * offset.abs()
        weight = scores.masked_fill(~inside, -torch.inf).softmax(1)
        return self._enhance(words, gather_mix(words, j, weight))  # Eq. 3


class TreeContext(Context):
    """A word's neighbours are its head and its dependents, all at distance 1."""

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        count, head = len(words), batch.governors
        own = torch.arange(count, device=words.device)
        # Each word sees itself, sees its head, and is seen by its head.
        i, j = torch.cat([own, own, head]), torch.cat([own, head, own])
        product = gather_product(words, i[: 2 * count], words, j[: 2 * count])
        association = self._associate(words, i, j, product, torch.cat([own, *[own + count] * 2]))
        link = torch.arange(3 * count, device=words.device) >= count
        scores = association + self.distance_weight * link
        weight = group_softmax(scores.masked_fill(link & (i == j), -torch.inf), i, count)
        [context] = merge(gather_sum([words], [j]), (weight, i, count))  # Eq. 3
        return self._enhance(words, context)


class RecurrentContext(BiLSTM):
    """The paper's BiLSTM encoder, in place of Eq. 2 to 4."""

    def forward(self, words: Tensor, batch: Batch) -> Tensor:  # type: ignore[override]
        return torch.cat([side.words for side in super().forward(batch.split(words), batch.words)])
