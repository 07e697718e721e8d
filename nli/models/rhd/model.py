"""RHD, Enhanced-RHD and their ablations, with the equation numbers of Du, Zong and Su.

Shape letters: B pairs, N words (one triplet each), C cells (pairs of triplets), D the hidden width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nli.features.batch import Batch, Passages, Sizes
from nli.layers.attention import align, attend, inner_products
from nli.layers.encoder import Encoder
from nli.layers.output import Alignment, Output
from nli.models.rhd.compare import Compare, Match, Triplets, WholeMatch
from nli.models.rhd.context import Context
from nli.models.rhd.refine import Convolution, Round, with_likeness
from nli.models.settings import ModelSettings
from nli.ops.packed import Dropout, grid, group_max, group_sum, merge, tanh_score
from nli.ops.recurrent import BiLSTM


class RHD(nn.Module):
    def __init__(
        self,
        settings: ModelSettings,
        vector_width: int,
        relations: int,
        labels: int,
        encoder: Encoder | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        width, hidden, ablation = settings.word_dim, settings.hidden, settings.ablation
        self.dropout = Dropout(settings.dropout)
        self.relation_vectors = nn.Parameter(torch.randn(relations, settings.relation_dim))
        self.adapt_relation = nn.Linear(settings.relation_dim, settings.relation_dim)
        self.adapt_word = nn.Linear(vector_width, width)
        self.context, self.bilstm = None, None
        if settings.context == "bilstm":
            self.bilstm = BiLSTM(width, (width + 1) // 2)
            width += width % 2
        elif settings.context == "tree" or (settings.context == "window" and settings.window):
            self.context = Context(width, settings.context_hidden, settings.window)
        self.root = nn.Parameter(0.1 * torch.randn(1, width))

        if ablation == "A":
            self.whole_match = WholeMatch(width, hidden)
        else:
            self.match = Match(width, settings.relation_dim, hidden, cross=ablation != "C")
        if ablation in ("A", "B"):
            self.merge_elements = nn.Linear(settings.relation_dim + 2 * width, width)
        else:
            self.score = nn.Sequential(
                nn.Linear(hidden, hidden, bias=False), nn.Tanh(), nn.Linear(hidden, 1, bias=False)
            )
        self.q = nn.Sequential(nn.Linear(4 * hidden, hidden), nn.ReLU(), nn.Linear(hidden, labels))
        self._initialise()

        # Beyond the paper. These keep the starting weights that they come with.
        self.encoder, inner = encoder, settings.inner_dropout
        first = [Convolution(width, inner)] if settings.context == "convolution" else []
        rounds = [Round(width, inner, settings.likeness) for _ in range(settings.rounds)]
        self.refinements = nn.ModuleList(first + rounds)
        self.composition = Convolution(hidden, inner) if settings.composition else None
        if settings.likeness:
            self.likeness_in_t = nn.Parameter(0.5 * torch.randn(2, hidden))
            self.likeness_in_score = nn.Parameter(torch.tensor([1.0, 2.0]))

    @torch.no_grad()
    def _initialise(self) -> None:
        """He's scale below Q. G starts from a-b and a*b alone, and F from the word alone.

        So equal words stand out from the first step. From PyTorch's default weights the signal
        fades through the layers, and the model learns to ignore which words match.
        """

        def reset(layer: nn.Linear, used: slice = slice(None)) -> None:
            for weight in layer.parameters():
                weight.zero_()
            nn.init.kaiming_normal_(layer.weight[:, used], nonlinearity="relu")

        for name, layer in self.named_modules():
            if isinstance(layer, Compare):
                reset(layer, slice(layer.in_features // 2, None))
            elif name == "context.f":
                reset(layer, slice(layer.out_features))
            elif isinstance(layer, nn.Linear) and not name.startswith("q."):
                reset(layer)

    def forward(self, batch: Batch) -> Output:
        batch = with_likeness(batch) if self.settings.likeness else batch
        words, earlier = self.refine(self.encode(batch), batch)
        p, h = map(self._triplets, batch.sides, batch.split(words))
        relations = self.adapt_relation(self.relation_vectors)  # Eq. 1
        merged, alignment = self.compare(p, h, relations, batch.sizes, batch.likeness)
        if self.settings.second_pass:
            swapped, other = self.compare(h, p, relations, batch.sizes.swapped())
            cell = other.cells.cell(alignment.cells.column, alignment.cells.row)
            merged = merged[0], swapped[0]
            alignment = alignment._replace(hypothesis=other.premise.take(cell))
        if earlier:  # the rounds do much of the matching, and leave Eq. 9's weights diffuse
            alignment = earlier[0]
        if self.composition is not None:
            merged = batch.split(self.composition(torch.cat(list(merged)), batch))
        pooled = [x for side in zip(merged, batch.sides, strict=True) for x in self._pool(*side)]
        return Output(self.q(self.dropout(torch.cat(pooled, 1))), alignment)  # Eq. 11

    def _pool(self, vectors: Tensor, side: Passages) -> tuple[Tensor, Tensor]:
        """Eq. 10."""
        groups = side.words.pair, len(side.words.length)
        vectors = vectors if side.presence is None else vectors * side.presence[:, None]
        total = group_sum(vectors, *groups)
        if self.settings.pooling == "mean":
            total = total / side.words.length.clamp(min=1)[:, None]
        return total, group_max(vectors, *groups)

    def encode(self, batch: Batch) -> Tensor:
        """The premises' words, then the hypotheses'."""
        sides = batch.sides
        if self.encoder is None:
            vectors = torch.cat([side.vectors for side in sides])
        else:
            vectors = self.encoder.words(batch, self.settings.encoder_reads == "together")
        words = self.adapt_word(self.dropout(vectors))  # Eq. 1
        if self.context is not None and self.settings.context == "tree":
            head = torch.cat([sides[0].governor, sides[1].governor + batch.sizes.premise_words])
            words = self.context.in_tree(words, head)  # Eq. 2 to 4
        elif self.context is not None:
            words = self.context.in_window(words, *batch.places)  # Eq. 2 to 4
        if self.bilstm is not None:
            words = torch.cat([side.words for side in self.bilstm(batch.split(words), batch.words)])
        return words

    def refine(self, words: Tensor, batch: Batch) -> tuple[Tensor, list[Alignment]]:
        alignments = []
        for layer in self.refinements:
            if isinstance(layer, Round):
                words, alignment = layer(words, batch)
                alignments.append(alignment)
            else:
                words = layer(words, batch)
        return words, alignments

    def _triplets(self, side: Passages, words: Tensor) -> Triplets:
        heads = torch.cat([words, self.root.to(words.dtype)]).index_select(0, side.head_word)
        return Triplets(side, heads, words)

    def compare(
        self, p: Triplets, h: Triplets, relations: Tensor, sizes: Sizes, like: Tensor | None = None
    ) -> tuple[Sequence[Tensor], Alignment]:
        """For each side [N, D]: every triplet's comparison with the whole other passage."""
        cells = grid(p.passages.words, h.passages.words, sizes.words_by_words)
        present = p.passages.presence, h.passages.presence
        if self.settings.ablation in ("A", "B"):
            a, b = self._whole(p, relations), self._whole(h, relations)
            alignment = align(inner_products(a, b, cells) / a.shape[1] ** 0.5, cells, *present)
        if self.settings.ablation == "A":
            return list(map(self.whole_match, (a, b), attend(a, b, alignment))), alignment

        extra = None if like is None else like @ self.likeness_in_t
        v = self.match(p, h, relations, cells, sizes, extra)  # Eq. 5 to 7, [C, D]
        if self.settings.ablation != "B":
            scores = tanh_score(v, self.score[0], self.score[2])  # Eq. 8
            scores = scores if like is None else scores + like @ self.likeness_in_score
            alignment = align(scores, cells, *present)
        by_row = alignment.premise, cells.row, cells.rows
        by_column = alignment.hypothesis, cells.column, cells.columns
        return merge(v, by_row, by_column), alignment  # Eq. 9

    def _whole(self, side: Triplets, relations: Tensor) -> Tensor:
        """Each triplet as one vector: the paper's element-merged embedding."""
        relation = relations.index_select(0, side.passages.relation)
        head = side.heads.index_select(0, side.passages.head)
        return self.merge_elements(torch.cat([relation, head, side.dependents], 1))
