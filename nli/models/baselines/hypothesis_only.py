"""A baseline that never sees the premise.

Its accuracy shows how much of a corpus's labels can be guessed from the wording of the hypotheses
alone, which is known as annotation artefacts.
"""

from torch import nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import tanh_classifier
from nli.nn.output import ModelShape, Output
from nli.nn.packed import Dropout, group_max
from nli.nn.recurrent import BiLSTM


class HypothesisOnly(nn.Module):
    """A bidirectional LSTM over the hypothesis, followed by max-pooling and a classifier.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: BaselineSettings, shape: ModelShape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.classifier = tanh_classifier(2 * hidden, hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [pairs, labels] for the hypotheses of `batch`."""
        hypothesis = batch.hypothesis
        [states] = self.encoder([self.dropout(hypothesis.vectors)], [hypothesis.words])
        pooled = group_max(states.words, hypothesis.words.pair, len(batch.label))
        return Output(self.classifier(pooled))
