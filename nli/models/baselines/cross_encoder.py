"""The usual use of an encoder: it reads both passages, and its first state is classified."""

from torch import nn

from nli.models.baselines.settings import CrossEncoderSettings
from nli.nn.batch import Batch
from nli.nn.encoder import load_encoder, mean_states
from nli.nn.feed_forward import tanh_classifier
from nli.nn.output import Output, Shape


class CrossEncoder(nn.Module):
    def __init__(self, settings: CrossEncoderSettings, shape: Shape) -> None:
        super().__init__()
        self.encoder = load_encoder(
            str(settings.encoder), settings.encoder_frozen, shape.encoder_layout
        )
        width = self.encoder.width
        self.classifier = tanh_classifier(width, width, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        reading = self.encoder.read(batch.premise.texts, batch.hypothesis.texts)
        windows = reading.window_start, reading.window_text, len(batch.label)
        return Output(self.classifier(mean_states(reading.states, *windows)))
