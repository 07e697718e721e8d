"""The RHD model of Du, Zong and Su, with their equation numbers.

RHD stands for (relation, head, dependent). The model represents a passage as a set of such
triplets, one for each word of its dependency parse. It compares every premise triplet with every
hypothesis triplet, averages those comparisons with attention, pools them, and classifies. The
paper's Enhanced-RHD first gives each word some context from its neighbours.

Shape letters: B pairs, N words (the premises' and then the hypotheses'), C cells (a cell is a
premise triplet with a hypothesis triplet), W the width of a word vector, D the hidden width.
"""

import torch
from torch import nn

from nli.models.rhd.compare import TripletGrid
from nli.nn.batch import Batch
from nli.nn.output import Output


class RHD(nn.Module):
    """RHD and Enhanced-RHD. `nli.models.rhd.build` chooses the layer for each attribute.

    Args:
        parts: The layers and parameters, by the names of the attributes below.

    Attributes:
        adapt: Projects the word vectors and the relations' vectors (Eq. 1).
        context: Gives each word context from its neighbours (Eq. 2 to 4).
        root: [1, W] The learned vector that serves as the head of a sentence's root word.
        match: Compares each premise triplet with each hypothesis triplet (Eq. 5 to 7).
        score: Gives each comparison an attention score (Eq. 8).
        merge: Averages each triplet's comparisons by attention (Eq. 9).
        pool: Pools each passage's triplets into one vector (Eq. 10).
        dropout: The dropout before the classifier.
        q: The classifier, which the paper calls Q (Eq. 11).
        rounds: Cross-attention layers before `match`. The paper's models have none.
        compose: A convolution before `pool`. In the paper's models it does nothing.
    """

    adapt: nn.Module
    context: nn.Module
    root: nn.Parameter
    match: nn.Module
    score: nn.Module
    merge: nn.Module
    pool: nn.Module
    dropout: nn.Module
    q: nn.Module
    rounds: nn.Module
    compose: nn.Module

    def __init__(self, **parts: nn.Module | nn.Parameter) -> None:
        super().__init__()
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, batch: Batch) -> Output:
        """Return the logits [B, labels] for `batch`, and the attention weights to show."""
        words, relations = self.adapt(batch)  # Eq. 1, [N, W]
        words = self.context(words, batch)  # Eq. 2 to 4, [N, W]
        words, round_alignments = self.rounds(words, batch)  # not in the paper, [N, W]
        triplets = TripletGrid.from_batch(batch, words, relations, self.root)
        comparisons = self.match(triplets)  # Eq. 5 to 7, [C, D]
        scores = self.score(comparisons, triplets)  # Eq. 8, [C]
        merged, alignment = self.merge(comparisons, scores, triplets)  # Eq. 9, [N, D] in two parts
        merged = self.compose(torch.cat(merged), batch)  # not in the paper, [N, D]
        pooled = self.pool(merged, batch)  # Eq. 10, [B, 4D]
        logits = self.q(self.dropout(pooled))  # Eq. 11, [B, labels]

        # After cross-attention layers, the weights of Eq. 9 are too spread out to be informative,
        # so the first such layer's weights are shown instead.
        return Output(logits, round_alignments[0] if round_alignments else alignment)
