"""Small layers that several models share."""

import torch
from torch import Tensor, nn

from nli.nn.batch import Runs
from nli.nn.output import OutputLayer
from nli.nn.packed import Dropout, group_max

FILTER_WIDTH = 3


class MaxConvolution(nn.Module):
    """Filters three words wide, with zeros beyond a passage's ends; ReLU; the maximum over time."""

    def __init__(self, width: int, filters: int) -> None:
        super().__init__()
        self.taps = nn.Linear(width, FILTER_WIDTH * filters, bias=False)
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, words: Tensor, runs: Runs) -> Tensor:
        before, own, after = self.taps(words).chunk(FILTER_WIDTH, 1)
        first, last = runs.position == 0, runs.position + 1 >= runs.length.take(runs.pair)
        before = before.roll(1, 0).masked_fill(first[:, None], 0)
        after = after.roll(-1, 0).masked_fill(last[:, None], 0)
        return group_max((before + own + after + self.bias).relu(), runs.pair, len(runs.length))


def tanh_classifier(width: int, hidden: int, labels: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        Dropout(dropout),
        nn.Linear(width, hidden),
        nn.Tanh(),
        Dropout(dropout),
        OutputLayer(hidden, labels),
    )


def relu_layer(width: int, hidden: int) -> nn.Sequential:
    """With He's scale, under which a signal keeps its size."""
    layer = nn.Linear(width, hidden)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    nn.init.zeros_(layer.bias)
    return nn.Sequential(layer, nn.ReLU())
