"""ConvRNN-Naive and ConvRNN-Skip, which encode the premise and the hypothesis separately.

They follow the report that introduces CBiMPM, and equation numbers are that report's.

Shape letters: B pairs, N the words of one side, D the hidden width of one LSTM direction.
"""

import torch
from torch import Tensor, nn

from nli.models.cbimpm.settings import CBiMPMSettings
from nli.nn.batch import Batch
from nli.nn.feed_forward import MaxConvolution, tanh_classifier
from nli.nn.output import ModelShape, Output
from nli.nn.packed import Dropout
from nli.nn.recurrent import BiLSTM


def gesd(x: Tensor, y: Tensor) -> Tensor:
    """Return the GESD similarity of each row of `x` with the same row of `y`, as [B, 1].

    GESD stands for "Geometric mean of Euclidean and Sigmoid Dot". It is Eq. 2 with λ = c = 1,
    which is sigmoid(x · y + 1) / (1 + |x - y|).
    """
    # At distance 0, `vector_norm` has a gradient of 0, where a plain square root would give NaN.
    distance = torch.linalg.vector_norm(x - y, dim=1, keepdim=True)
    return ((x * y).sum(1, keepdim=True) + 1).sigmoid() / (1 + distance)


class ConvRNN(nn.Module):
    """Encodes each passage with a bidirectional LSTM, a convolution and max-pooling.

    ConvRNN-Naive classifies the two pooled vectors and their `gesd` similarity. ConvRNN-Skip
    classifies the pooled vectors, the LSTM's final states, and the product of each of those pairs.

    Args:
        settings: The model's settings, whose `name` chooses between the two.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: CBiMPMSettings, shape: ModelShape) -> None:
        super().__init__()
        hidden, filters = settings.hidden, settings.filters
        self.skip = settings.name == "convrnn-skip"
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(shape.vector_width, hidden)
        self.convolution = MaxConvolution(2 * hidden, filters)
        if self.skip:
            width, classifier_hidden = 6 * hidden + 3 * filters, 3 * hidden
        else:
            width, classifier_hidden = 2 * filters + 1, filters
        self.classifier = tanh_classifier(width, classifier_hidden, shape.labels, settings.dropout)
        if not self.skip:
            self._amplify_gesd(column=filters)

    @torch.no_grad()
    def _amplify_gesd(self, column: int) -> None:
        """Make the classifier sensitive to GESD, which is the `column` of its input.

        GESD is the only feature that compares the passages, and it varies little: about 0.4 ± 0.05.
        With ordinary initial weights, or under dropout, it is lost among the other features. So
        remove the dropout on the input, give GESD large weights, and cancel its mean in the bias.
        """
        self.classifier[0] = nn.Identity()
        weight, bias = self.classifier[1].parameters()
        weight[:, column].normal_(std=3)
        bias.sub_(0.4 * weight[:, column])

    def forward(self, batch: Batch) -> Output:
        """Return the logits [B, labels] for `batch`."""
        vectors = [self.dropout(side.vectors) for side in batch.sides]
        premise, hypothesis = self.encoder(vectors, batch.words)  # [N, 2D] each
        # Eq. 1 and max-pooling give the report's X_P and X_H, as [B, filters].
        premise_pooled = self.convolution(premise.words, batch.premise.words)
        hypothesis_pooled = self.convolution(hypothesis.words, batch.hypothesis.words)
        if self.skip:
            features = [
                premise.final,
                premise_pooled,
                premise_pooled * hypothesis_pooled,
                premise.final * hypothesis.final,
                hypothesis_pooled,
                hypothesis.final,
            ]
        else:
            features = [premise_pooled, gesd(premise_pooled, hypothesis_pooled), hypothesis_pooled]
        return Output(self.classifier(torch.cat(features, 1)))
