"""ESIM, from Chen et al., "Enhanced LSTM for Natural Language Inference"."""

import torch
from torch import nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.attention import align, attend
from nli.nn.batch import Batch
from nli.nn.feed_forward import relu_layer, tanh_classifier
from nli.nn.output import Output, Shape
from nli.nn.packed import Dropout, group_max, group_sum, inner_products, word_grid
from nli.nn.recurrent import BiLSTM


class ESIM(nn.Module):
    def __init__(self, settings: BaselineSettings, shape: Shape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.project = relu_layer(8 * hidden, hidden)
        self.composition = BiLSTM(hidden, hidden)
        self.classifier = tanh_classifier(8 * hidden, hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        vectors = [self.dropout(side.vectors) for side in batch.sides]
        p, h = (side.words for side in self.encoder(vectors, batch.words))
        cells = word_grid(batch)
        alignment = align(inner_products(p, h, cells), cells)
        enhanced = [
            self.dropout(self.project(torch.cat([own, seen, own - seen, own * seen], 1)))
            for own, seen in zip((p, h), attend(p, h, alignment), strict=True)
        ]
        pooled = []
        for states, side in zip(self.composition(enhanced, batch.words), batch.words, strict=True):
            groups = side.pair, len(side.length)
            mean = group_sum(states.words, *groups) / side.length.clamp(min=1)[:, None]
            pooled += [mean, group_max(states.words, *groups)]
        return Output(self.classifier(torch.cat(pooled, 1)), alignment)
