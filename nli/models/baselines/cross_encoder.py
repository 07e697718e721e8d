"""The usual use of an encoder: it reads both passages, and its first state is classified."""

from torch import nn

from nli.features.batch import Batch
from nli.layers.encoder import Encoder, mean_states
from nli.layers.output import Output
from nli.layers.small import tanh_classifier
from nli.models.settings import ModelSettings


class CrossEncoder(nn.Module):
    def __init__(self, settings: ModelSettings, encoder: Encoder, labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.classifier = tanh_classifier(encoder.width, encoder.width, labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        reading = self.encoder.read(batch.premise.texts, batch.hypothesis.texts)
        windows = reading.window_start, reading.window_text, len(batch.label)
        return Output(self.classifier(mean_states(reading.states, *windows)))
