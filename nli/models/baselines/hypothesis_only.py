"""A BiLSTM that never sees the premise. Its score is what a corpus's wording gives away."""

from torch import nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import tanh_classifier
from nli.nn.output import Output, Shape
from nli.nn.packed import Dropout, group_max
from nli.nn.recurrent import BiLSTM


class HypothesisOnly(nn.Module):
    def __init__(self, settings: BaselineSettings, shape: Shape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.classifier = tanh_classifier(2 * hidden, hidden, shape.labels, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        side = batch.hypothesis
        [states] = self.encoder([self.dropout(side.vectors)], [side.words])
        return Output(self.classifier(group_max(states.words, side.words.pair, len(batch.label))))
