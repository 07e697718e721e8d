"""The model of Parikh et al., "A Decomposable Attention Model for Natural Language Inference".

This is the paper's basic model, which has no attention within a passage.

Shape letters: B pairs, N the words of one side, D the hidden width.
"""

import torch
from torch import Tensor, nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.attention import align, attend
from nli.nn.batch import Batch, Runs, runs
from nli.nn.feed_forward import relu_layer
from nli.nn.output import ModelShape, Output, OutputLayer
from nli.nn.packed import Dropout, grid, group_sum, inner_products


class Decomposable(nn.Module):
    """Decomposable attention, whose three steps are to attend, compare and aggregate.

    `f`, `g` and `h` are the feed-forward networks of those steps, the paper's F, G and H.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """

    def __init__(self, settings: BaselineSettings, shape: ModelShape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.project = nn.Linear(shape.vector_width, hidden, bias=False)
        nn.init.kaiming_normal_(self.project.weight)
        self.null = nn.Parameter(0.1 * torch.randn(1, hidden))  # the vector of the NULL token
        self.f, self.g, self.h = (
            nn.Sequential(relu_layer(width, hidden), relu_layer(hidden, hidden))
            for width in (hidden, 2 * hidden, 2 * hidden)
        )
        # The inputs of `h` are sums over words, which are large, so its first layer starts small.
        nn.init.normal_(self.h.get_parameter("0.0.weight"), std=0.01)
        self.classifier = OutputLayer(hidden, shape.labels)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [B, labels] for `batch`."""
        pairs = len(batch.label)
        (premise, premise_runs), (hypothesis, hypothesis_runs) = (
            self._prepend_null(self.project(self.dropout(side.vectors)), side.words)
            for side in batch.sides
        )  # [N + B, D] each

        # Attend. NULL adds a row and a column, which share a corner, to each pair's score matrix.
        cell_count = batch.sizes.words_by_words + len(premise) + len(hypothesis) - pairs
        cells = grid(premise_runs, hypothesis_runs, cell_count)
        scale = premise.shape[1] ** 0.5
        scores = inner_products(self.f(premise), self.f(hypothesis), cells) / scale
        premise_attended, hypothesis_attended = attend(premise, hypothesis, align(scores, cells))

        # Compare each word with what it attends to (the paper's beta and alpha), and sum.
        sums = [
            group_sum(self.g(torch.cat([words, attended], 1)), layout.pair, pairs)  # [B, D]
            for words, attended, layout in (
                (premise, premise_attended, premise_runs),
                (hypothesis, hypothesis_attended, hypothesis_runs),
            )
        ]

        # Aggregate.
        return Output(self.classifier(self.h(self.dropout(torch.cat(sums, 1)))))

    def _prepend_null(self, words: Tensor, layout: Runs) -> tuple[Tensor, Runs]:
        """Return `words` and their `layout` with a NULL token at the start of each passage.

        A word that has no counterpart in the other passage can attend to that token.
        """
        longer = runs(layout.length + 1, len(words) + len(layout.length))
        # Row 0 of the concatenation below is NULL, and row k + 1 is word k.
        word_row = layout.start.take(longer.pair) + longer.position
        row = torch.where(longer.position == 0, 0, word_row).clamp(max=len(words))
        return torch.cat([self.null, words]).index_select(0, row), longer
