"""BiMPM, and CBiMPM, which adds ConvRNN's convolution to its classifier's input."""

import torch
from torch import nn

from nli.models.cbimpm.perspectives import STRATEGIES, Matching
from nli.models.cbimpm.settings import CBiMPMSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import MaxConvolution, tanh_classifier
from nli.nn.output import Output, Shape
from nli.nn.packed import Dropout
from nli.nn.recurrent import BiLSTM


class BiMPM(nn.Module):
    def __init__(self, settings: CBiMPMSettings, shape: Shape) -> None:
        super().__init__()
        hidden = settings.hidden
        filters = settings.filters if settings.name == "cbimpm" else 0
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.matching = Matching(hidden, settings.perspectives)
        self.aggregation = BiLSTM(2 * len(STRATEGIES) * settings.perspectives, hidden)
        self.convolution = MaxConvolution(2 * hidden, filters) if filters else None
        width = 4 * hidden + 3 * filters
        self.classifier = tanh_classifier(width, 2 * hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        p, h = self.encoder([self.dropout(side.vectors) for side in batch.sides], batch.words)
        matched = [self.dropout(side) for side in self.matching(p, h, batch)]
        agg_p, agg_h = (side.final for side in self.aggregation(matched, batch.words))
        convolved = []
        if self.convolution is not None:
            x_p, x_h = map(self.convolution, (p.words, h.words), batch.words)
            convolved = [x_p, x_p * x_h, x_h]
        return Output(self.classifier(torch.cat([agg_p, *convolved, agg_h], 1)))
