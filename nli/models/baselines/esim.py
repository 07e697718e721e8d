"""ESIM, the model of Chen et al., "Enhanced LSTM for Natural Language Inference".

Shape letters: B pairs, N the words of one side, D the hidden width of one LSTM direction.
"""

import torch
from torch import nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.attention import align, attend
from nli.nn.batch import Batch
from nli.nn.feed_forward import relu_layer, tanh_classifier
from nli.nn.output import ModelShape, Output
from nli.nn.packed import Dropout, group_max, group_sum, inner_products, word_grid
from nli.nn.recurrent import BiLSTM


class ESIM(nn.Module):
    """The Enhanced Sequential Inference Model, with fixed word vectors and no tree LSTM.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: BaselineSettings, shape: ModelShape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.project = relu_layer(8 * hidden, hidden)
        self.composition = BiLSTM(hidden, hidden)
        self.classifier = tanh_classifier(8 * hidden, hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [B, labels] for `batch`, and the attention weights."""
        # Encode each passage with a BiLSTM, as [N, 2D].
        vectors = [self.dropout(side.vectors) for side in batch.sides]
        premise, hypothesis = (states.words for states in self.encoder(vectors, batch.words))

        # Compare each word with what it attends to in the other passage, as [N, D].
        cells = word_grid(batch)
        alignment = align(inner_products(premise, hypothesis, cells), cells)
        attended_by_side = attend(premise, hypothesis, alignment)
        compared = []
        for words, attended in zip((premise, hypothesis), attended_by_side, strict=True):
            features = torch.cat([words, attended, words - attended, words * attended], 1)
            compared.append(self.dropout(self.project(features)))

        # Compose the comparisons with a second BiLSTM, and pool each passage by mean and maximum.
        composed = self.composition(compared, batch.words)
        pairs, pooled = len(batch.label), []
        for states, layout in zip(composed, batch.words, strict=True):
            mean = group_sum(states.words, layout.pair, pairs) / layout.length.clamp(min=1)[:, None]
            pooled += [mean, group_max(states.words, layout.pair, pairs)]  # [B, 2D] each
        return Output(self.classifier(torch.cat(pooled, 1)), alignment)
