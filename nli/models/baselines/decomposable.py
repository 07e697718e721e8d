"""Parikh et al., "A Decomposable Attention Model for Natural Language Inference".

This is its plain form, with no attention inside a passage.
"""

import torch
from torch import Tensor, nn

from nli.models.baselines.settings import BaselineSettings
from nli.nn.attention import align, attend
from nli.nn.batch import Batch, Runs, runs
from nli.nn.feed_forward import relu_layer
from nli.nn.output import Output, OutputLayer, Shape
from nli.nn.packed import Dropout, grid, group_sum, inner_products


class Decomposable(nn.Module):
    def __init__(self, settings: BaselineSettings, shape: Shape) -> None:
        super().__init__()
        hidden = settings.hidden
        self.dropout = Dropout(settings.dropout)
        self.project = nn.Linear(shape.vector_width, hidden, bias=False)
        nn.init.kaiming_normal_(self.project.weight)
        self.null = nn.Parameter(0.1 * torch.randn(1, hidden))
        self.f, self.g, self.h = (
            nn.Sequential(relu_layer(width, hidden), relu_layer(hidden, hidden))
            for width in (hidden, 2 * hidden, 2 * hidden)
        )
        nn.init.normal_(self.h.get_parameter("0.0.weight"), std=0.01)  # it reads sums over words
        self.classifier = OutputLayer(hidden, shape.labels)

    def forward(self, batch: Batch) -> Output:
        (p, p_runs), (h, h_runs) = (
            self._with_null(self.project(self.dropout(side.vectors)), side.words)
            for side in batch.sides
        )
        cells = grid(
            p_runs, h_runs, batch.sizes.words_by_words + len(p) + len(h) - len(batch.label)
        )
        scores = inner_products(self.f(p), self.f(h), cells) / p.shape[1] ** 0.5
        beta, alpha = attend(p, h, align(scores, cells))
        compared = [
            group_sum(self.g(torch.cat([words, seen], 1)), side.pair, len(batch.label))
            for words, seen, side in ((p, beta, p_runs), (h, alpha, h_runs))
        ]
        return Output(self.classifier(self.h(self.dropout(torch.cat(compared, 1)))))

    def _with_null(self, words: Tensor, side: Runs) -> tuple[Tensor, Runs]:
        """Each passage starts with NULL, to which a word that has no partner can align."""
        longer = runs(side.length + 1, len(words) + len(side.length))
        row = torch.where(longer.position == 0, 0, side.start.take(longer.pair) + longer.position)
        return torch.cat([self.null, words]).index_select(0, row.clamp(max=len(words))), longer
