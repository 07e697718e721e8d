"""Alternatives to RHD's Eq. 5 to 9: the ablations A and B of the paper's Table 5, and one more.

Ablation A merges each (relation, head, dependent) triplet into one vector, aligns those vectors
by dot products, and only then compares them. Ablation B keeps the comparisons of Eq. 5 to 7, but
scores them by the same dot products. `SecondPass` is another reading of the paper's Eq. 9.

Shape letters: N words (one triplet each), C cells (a cell is a premise triplet with a hypothesis
triplet), W the width of a word vector, D the hidden width.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from nli.models.rhd.compare import Compare, TripletGrid
from nli.models.rhd.parts import MergeComparisons, Merged
from nli.nn.attention import align, attend
from nli.nn.packed import inner_products

Embeddings = list[Tensor]  # [N, W] for the premises' triplets, and [N, W] for the hypotheses'


class TripletEmbedding(nn.Linear):
    """The paper's element-merged embedding: a linear map of [relation; head; dependent]."""

    def forward(self, triplets: TripletGrid) -> Embeddings:  # type: ignore[override]
        """Return one vector for each of the premises' and the hypotheses' `triplets`."""
        embeddings = []
        for side in (triplets.premise, triplets.hypothesis):
            relations = triplets.relations.index_select(0, side.passages.relation)
            heads = side.heads.index_select(0, side.passages.head)
            embeddings.append(super().forward(torch.cat([relations, heads, side.dependents], 1)))
        return embeddings


class DotProductScore(nn.Module):
    """Replaces Eq. 8 with the scaled dot product of two triplets' embeddings.

    Args:
        embedding: The layer that embeds the triplets, in ablation B. Ablation A passes None,
            because its previous layer has embedded them already.
    """

    def __init__(self, embedding: TripletEmbedding | None = None) -> None:
        super().__init__()
        self.whole = embedding  # saved weights use this name: it embeds a whole triplet

    def forward(self, embeddings: Embeddings, triplets: TripletGrid) -> Tensor:
        """Return a score [C] for each cell of `triplets`. Only ablation A reads `embeddings`."""
        premise, hypothesis = self.whole(triplets) if self.whole else embeddings
        return inner_products(premise, hypothesis, triplets.cells) / premise.shape[1] ** 0.5


class AlignThenCompare(nn.Module):
    """Replaces Eq. 9 in ablation A, where each triplet is compared once and not once per cell.

    Each triplet's embedding is compared with the attention-weighted average of the other passage's
    embeddings. The comparison uses the paper's G (Eq. 5) and its two-layer network T (Eq. 7).

    Args:
        width: The width of the embeddings.
        hidden: The width of the result.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.g = Compare(width, hidden)
        self.t1, self.t2 = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)

    def forward(self, embeddings: Embeddings, scores: Tensor, triplets: TripletGrid) -> Merged:
        """Align the `embeddings` of `triplets` by `scores` [C], and return [N, D] for each side."""
        alignment = align(scores, triplets.cells, *triplets.presence)
        premise, hypothesis = embeddings
        attended = attend(premise, hypothesis, alignment)
        return list(map(self._compare, embeddings, attended)), alignment

    def _compare(self, embeddings: Tensor, attended: Tensor) -> Tensor:
        """Compare each row of `embeddings` with the same row of `attended`."""
        rows = torch.arange(len(embeddings), device=embeddings.device)
        return self.t2(self.t1(self.g(embeddings, attended, rows, rows)).relu_()).relu_()


class SecondPass(MergeComparisons):
    """Eq. 9, with the hypotheses' vectors taken from a second pass with the passages swapped.

    Comparing a with b differs from comparing b with a. By default both passages share the
    comparisons of premise with hypothesis. Here each passage gets its vectors from a pass in which
    it is the first argument of the comparison.

    Args:
        match: The model's own matching layer (Eq. 5 to 7), to run again.
        score: The model's own scoring layer (Eq. 8), to run again.
    """

    def __init__(self, match: Callable[..., Tensor], score: Callable[..., Tensor]) -> None:
        super().__init__()
        # PyTorch does not look inside a tuple, so these layers' weights are not saved twice.
        self.shared_layers = match, score

    def forward(self, comparisons: Tensor, scores: Tensor, triplets: TripletGrid) -> Merged:
        """Merge `comparisons` by `scores` for the premises, then swap `triplets` and repeat."""
        (premise, _), alignment = super().forward(comparisons, scores, triplets)

        match, score = self.shared_layers
        swapped = triplets.swapped()
        comparisons = match(swapped)
        scores = score(comparisons, swapped)
        (hypothesis, _), swapped_alignment = super().forward(comparisons, scores, swapped)

        # List the second pass's attention weights in the order of the first pass's cells.
        swapped_cell = swapped.cells.cell(triplets.cells.column, triplets.cells.row)
        hypothesis_weights = swapped_alignment.premise.take(swapped_cell)
        return [premise, hypothesis], alignment._replace(hypothesis=hypothesis_weights)
