"""Small layers that the BiMPM family and the baselines share."""

import torch
from torch import Tensor, nn

from nli.nn.batch import Runs
from nli.nn.output import OutputLayer
from nli.nn.packed import Dropout, group_max

FILTER_WIDTH = 3  # in words


class MaxConvolution(nn.Module):
    """Encodes each passage as one vector: a convolution, a ReLU, and max-pooling over its words.

    Each filter is three words wide, and sees zeros beyond the ends of a passage.

    Args:
        width: The width of the input vectors.
        filters: The number of filters, which is the width of the output.
    """

    def __init__(self, width: int, filters: int) -> None:
        super().__init__()
        # These are the filters' weights for each of the three positions in the window.
        self.taps = nn.Linear(width, FILTER_WIDTH * filters, bias=False)
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, words: Tensor, runs: Runs) -> Tensor:
        """Map `words` [words, width], divided into passages by `runs`, to [passages, filters]."""
        as_previous, as_centre, as_next = self.taps(words).chunk(FILTER_WIDTH, 1)
        is_first = runs.position == 0
        is_last = runs.position + 1 >= runs.length.take(runs.pair)
        from_previous = as_previous.roll(1, 0).masked_fill(is_first[:, None], 0)
        from_next = as_next.roll(-1, 0).masked_fill(is_last[:, None], 0)
        convolved = (from_previous + as_centre + from_next + self.bias).relu()
        return group_max(convolved, runs.pair, len(runs.length))


def tanh_classifier(width: int, hidden: int, labels: int, dropout: float) -> nn.Sequential:
    """Return a classifier with one hidden layer and a tanh activation.

    Args:
        width: The width of the input.
        hidden: The width of the hidden layer.
        labels: The number of logits to output.
        dropout: The dropout rate before each of the two linear layers.
    """
    return nn.Sequential(
        Dropout(dropout),
        nn.Linear(width, hidden),
        nn.Tanh(),
        Dropout(dropout),
        OutputLayer(hidden, labels),
    )


def relu_layer(width: int, hidden: int) -> nn.Sequential:
    """Return a linear layer from `width` to `hidden` features, followed by a ReLU.

    It has He (Kaiming) initialisation, which keeps the activations' scale from layer to layer.
    """
    layer = nn.Linear(width, hidden)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    nn.init.zeros_(layer.bias)
    return nn.Sequential(layer, nn.ReLU())
