"""ConvRNN-Naive and ConvRNN-Skip, which encode the two passages apart."""

import torch
from torch import Tensor, nn

from nli.models.cbimpm.settings import CBiMPMSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import MaxConvolution, tanh_classifier
from nli.nn.output import Output, Shape
from nli.nn.packed import Dropout
from nli.nn.recurrent import BiLSTM


def gesd(x: Tensor, y: Tensor) -> Tensor:
    """The report's Eq. 2 with λ = c = 1. This norm's gradient at distance 0 is 0."""
    distance = torch.linalg.vector_norm(x - y, dim=1, keepdim=True)
    return ((x * y).sum(1, keepdim=True) + 1).sigmoid() / (1 + distance)


class ConvRNN(nn.Module):
    def __init__(self, settings: CBiMPMSettings, shape: Shape) -> None:
        super().__init__()
        hidden, filters = settings.hidden, settings.filters
        self.skip = settings.name == "convrnn-skip"
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.convolution = MaxConvolution(2 * hidden, filters)
        widths = (6 * hidden + 3 * filters, 3 * hidden) if self.skip else (2 * filters + 1, filters)
        self.classifier = tanh_classifier(*widths, shape.labels, settings.dropout)
        if not self.skip:
            self._let_gesd_be_heard(filters)

    @torch.no_grad()
    def _let_gesd_be_heard(self, column: int) -> None:
        """GESD is the only feature that compares the passages, and it is about 0.4 ± 0.05.

        With ordinary starting weights, or under dropout, it is lost among the other features.
        """
        self.classifier[0] = nn.Identity()
        weight, bias = self.classifier[1].parameters()
        bias.sub_(0.4 * weight[:, column].normal_(std=3))

    def forward(self, batch: Batch) -> Output:
        p, h = self.encoder([self.dropout(side.vectors) for side in batch.sides], batch.words)
        x_p, x_h = map(self.convolution, (p.words, h.words), batch.words)
        if self.skip:
            features = [p.final, x_p, x_p * x_h, p.final * h.final, x_h, h.final]
        else:
            features = [x_p, gesd(x_p, x_h), x_h]
        return Output(self.classifier(torch.cat(features, 1)))
