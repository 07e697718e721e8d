"""BiMPM (bilateral multi-perspective matching), and its convolutional variant CBiMPM.

Shape letters: B pairs, N the words of one side, D the hidden width of one LSTM direction,
L perspectives.
"""

import torch
from torch import nn

from nli.models.cbimpm.perspectives import STRATEGIES, MultiPerspectiveMatching
from nli.models.cbimpm.settings import CBiMPMSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import MaxConvolution, tanh_classifier
from nli.nn.output import ModelShape, Output
from nli.nn.packed import Dropout
from nli.nn.recurrent import BiLSTM


class BiMPM(nn.Module):
    """Matches each word against the other passage, and aggregates the matches with an LSTM.

    If `settings.name` is "cbimpm", the classifier also gets a max-pooled convolution of each
    encoded passage, as in ConvRNN, and the product of the two.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: CBiMPMSettings, shape: ModelShape) -> None:
        super().__init__()
        hidden = settings.hidden
        filters = settings.filters if settings.name == "cbimpm" else 0
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.matching = MultiPerspectiveMatching(hidden, settings.perspectives)
        self.aggregation = BiLSTM(2 * len(STRATEGIES) * settings.perspectives, hidden)
        self.convolution = MaxConvolution(2 * hidden, filters) if filters else None
        width = 4 * hidden + 3 * filters
        self.classifier = tanh_classifier(width, 2 * hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [B, labels] for `batch`."""
        vectors = [self.dropout(side.vectors) for side in batch.sides]
        premise, hypothesis = self.encoder(vectors, batch.words)  # [N, 2D] each
        matches = self.matching(premise, hypothesis, batch)  # [N, 8L] each
        aggregated = self.aggregation([self.dropout(side) for side in matches], batch.words)
        premise_summary, hypothesis_summary = (states.final for states in aggregated)  # [B, 2D]

        convolved = []
        if self.convolution is not None:
            premise_pooled = self.convolution(premise.words, batch.premise.words)  # [B, filters]
            hypothesis_pooled = self.convolution(hypothesis.words, batch.hypothesis.words)
            convolved = [premise_pooled, premise_pooled * hypothesis_pooled, hypothesis_pooled]

        features = torch.cat([premise_summary, *convolved, hypothesis_summary], 1)
        return Output(self.classifier(features))
