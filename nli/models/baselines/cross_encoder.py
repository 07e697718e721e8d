"""The standard cross-encoder: a pretrained transformer that reads both passages as one sequence."""

from torch import nn

from nli.models.baselines.settings import CrossEncoderSettings
from nli.nn.batch import Batch
from nli.nn.encoder import load_encoder, mean_states
from nli.nn.feed_forward import tanh_classifier
from nli.nn.output import ModelShape, Output


class CrossEncoder(nn.Module):
    """Classifies the encoder's state at the first token, which for BERT is [CLS].

    A pair that is too long for the encoder is read in several windows, and the states at their
    first tokens are averaged.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: CrossEncoderSettings, shape: ModelShape) -> None:
        super().__init__()
        self.encoder = load_encoder(
            str(settings.encoder), settings.encoder_frozen, shape.encoder_layout
        )
        width = self.encoder.width
        self.classifier = tanh_classifier(width, width, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [pairs, labels] for `batch`."""
        tokens = self.encoder.read(batch.premise.texts, batch.hypothesis.texts)
        pairs = len(batch.label)
        first_states = mean_states(
            tokens.states, tokens.window_start, tokens.window_text_index, pairs
        )
        return Output(self.classifier(first_states))
