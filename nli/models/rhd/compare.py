"""RHD's matching layer, which compares each premise triplet with each hypothesis triplet.

A triplet is a word (the dependent) with its dependency relation and its head. A cell is one
premise triplet with one hypothesis triplet of the same pair. This module computes the paper's
Eq. 5 to 7 for every cell, in a factored form that does less arithmetic for the same result.
docs/models.md derives that form.

Shape letters: N words (one triplet each), K distinct heads, C cells, W the width of a word
vector, D the hidden width.
"""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from nli.nn.batch import Batch, Passages, Runs, Sizes, round_up
from nli.nn.packed import (
    Grid,
    add_linear_relu,
    gather_product,
    gather_sum,
    grid,
    is_eager_cpu,
    word_grid,
)

# The five comparisons of Eq. 6, in the order in which Eq. 7 joins them. Each compares an element
# of the premise's triplet with an element of the hypothesis's triplet:
#   rel: relation with relation
#   head: head with head
#   head_x: head with dependent
#   dep: dependent with dependent
#   dep_x: dependent with head
COMPARISONS = ("rel", "head", "head_x", "dep", "dep_x")
CROSS_COMPARISONS = ("head_x", "dep_x")


class Triplets(NamedTuple):
    """The triplets of all premises in a batch, or of all hypotheses.

    Attributes:
        passages: The passages, which say what relation and which head each word has.
        heads: [K, W] The vector of each distinct head.
        dependents: [N, W] The vector of each word.
    """

    passages: Passages
    heads: Tensor
    dependents: Tensor


class TripletGrid(NamedTuple):
    """The triplets of a batch, and the cells that say which of them to compare.

    Attributes:
        premise: The premises' triplets, which are the rows of `cells`.
        hypothesis: The hypotheses' triplets, which are the columns of `cells`.
        relations: [relations, relation width] The vector of each dependency relation.
        cells: Every combination of a premise triplet with a hypothesis triplet of the same pair.
        sizes: The batch's sizes.
        likeness: [C, 2] Two features of each cell's dependents: whether they are the same word,
            and the cosine of their static vectors. It is None unless `model.likeness` is set.
    """

    premise: Triplets
    hypothesis: Triplets
    relations: Tensor
    cells: Grid
    sizes: Sizes
    likeness: Any = None

    @classmethod
    def from_batch(cls, batch: Batch, words: Tensor, relations: Tensor, root: Tensor) -> Self:
        """Assemble the triplets of a batch.

        Args:
            batch: The pairs, with their parses.
            words: [N, W] The vectors of the premises' words and then the hypotheses' words.
            relations: [relations, relation width] The vector of each dependency relation.
            root: [1, W] The vector that serves as the head of a sentence's root word.
        """
        sides = []
        for passages, dependents in zip(batch.sides, batch.split(words), strict=True):
            words_and_root = torch.cat([dependents, root.to(dependents.dtype)])
            heads = words_and_root.index_select(0, passages.head_word)
            sides.append(Triplets(passages, heads, dependents))
        premise, hypothesis = sides
        return cls(premise, hypothesis, relations, word_grid(batch), batch.sizes, batch.likeness)

    def swapped(self) -> "TripletGrid":
        """Return the grid with premises and hypotheses exchanged, and without `likeness`."""
        rows, columns = self.hypothesis.passages.words, self.premise.passages.words
        cells = grid(rows, columns, self.sizes.words_by_words)
        sizes = self.sizes.swapped()
        return TripletGrid(self.hypothesis, self.premise, self.relations, cells, sizes)

    @property
    def presence(self) -> tuple[Tensor | None, Tensor | None]:
        """Each side's multipliers that mask triplets for an explanation (see `nli.nn.pushes`)."""
        return self.premise.passages.presence, self.hypothesis.passages.presence


class Compare(nn.Linear):
    """The comparison function G of Eq. 5: relu(weight @ [a; b; a - b; a * b] + bias).

    With the weight split into four blocks, this is (w1 + w3) a + (w2 - w3) b + w4 (a * b). The
    first two terms are computed once for each vector, and only the last one for each cell.

    Args:
        width: The width of the vectors to compare.
        hidden: The width of the result.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(4 * width, hidden)

    def forward(self, a: Tensor, b: Tensor, row: Tensor, column: Tensor) -> Tensor:  # type: ignore[override]
        """Compare `a[row]` with `b[column]`, and return [len(row), hidden]."""
        w1, w2, w3, w4 = self.weight.chunk(4, 1)
        a_term, b_term = linear(a, w1 + w3, self.bias), linear(b, w2 - w3)
        first_terms = gather_sum([a_term, b_term], [row, column])
        return add_linear_relu(first_terms, gather_product(a, row, b, column), w4)


class Match(nn.Module):
    """Eq. 6 and 7: compares two triplets element by element, and combines the results.

    `g` holds the paper's G for each comparison. `t1` and `t2` are the two layers of the paper's
    T, which reads the concatenated comparisons. Many cells compare the same two relations or
    heads, so each distinct comparison is made once, and goes through its block of `t1` once.

    Args:
        width: The width of the word vectors.
        relation_width: The width of the relations' vectors.
        hidden: The width of each comparison, and of the result.
        cross: Whether to compare heads with dependents too.
    """

    def __init__(self, width: int, relation_width: int, hidden: int, cross: bool) -> None:
        super().__init__()
        names = [name for name in COMPARISONS if cross or name not in CROSS_COMPARISONS]
        self.g = nn.ModuleDict(
            {name: Compare(relation_width if name == "rel" else width, hidden) for name in names}
        )
        self.t1 = nn.Linear(len(names) * hidden, hidden)
        self.t2 = nn.Linear(hidden, hidden)
        # [2, D] The weights of the two features in `TripletGrid.likeness`, same word and cosine.
        # `nli.models.rhd.build` creates them if the setting `model.likeness` is true.
        self.likeness: nn.Parameter | None = None

    def forward(self, triplets: TripletGrid) -> Tensor:
        """Return the comparison vector (the paper's v) of each cell of `triplets`, as [C, D]."""
        premise, hypothesis, cells = triplets.premise, triplets.hypothesis, triplets.cells
        # `t1` of a concatenation is the sum of each block of `t1` applied to its own comparison.
        t1_blocks = dict(zip(self.g, self.t1.weight.chunk(len(self.g), 1), strict=True))
        total = self._shared_terms(triplets, t1_blocks)
        if self.likeness is not None:
            total = total + triplets.likeness @ self.likeness
        # Only the comparison of the two dependents is different in every cell.
        compared = self.g["dep"](premise.dependents, hypothesis.dependents, cells.row, cells.column)
        return self.t2(add_linear_relu(total, compared, t1_blocks["dep"])).relu_()

    def _shared_terms(self, triplets: TripletGrid, t1_blocks: dict[str, Tensor]) -> Tensor:
        """Return the part of `t1`'s output [C, D] from the comparisons that cells share."""
        premise, hypothesis, _, cells, sizes, _ = triplets
        compared, index = self._compare_relations(triplets)
        terms, indices = [linear(compared, t1_blocks["rel"], self.t1.bias)], [index]

        premise_heads, premise_dependents = _operands(premise, cells.row)
        hypothesis_heads, hypothesis_dependents = _operands(hypothesis, cells.column)
        for name, left, right, size in (
            ("head", premise_heads, hypothesis_heads, sizes.heads_by_heads),
            ("head_x", premise_heads, hypothesis_dependents, sizes.heads_by_words),
            ("dep_x", premise_dependents, hypothesis_heads, sizes.words_by_heads),
        ):
            if name not in self.g:
                continue
            distinct = grid(left.layout, right.layout, size)
            compared = self.g[name](left.vectors, right.vectors, distinct.row, distinct.column)
            terms.append(linear(compared, t1_blocks[name]))
            indices.append(distinct.cell(left.of_cell, right.of_cell))
        del compared  # free its memory before the largest tensor is allocated
        return gather_sum(terms, indices)

    def _compare_relations(self, triplets: TripletGrid) -> tuple[Tensor, Tensor]:
        """Return the distinct comparisons of two relations, and each cell's index into them."""
        relations, cells = triplets.relations, triplets.cells
        count = len(relations)
        premise_relation = triplets.premise.passages.relation.take(cells.row)
        hypothesis_relation = triplets.hypothesis.passages.relation.take(cells.column)
        combination = premise_relation * count + hypothesis_relation  # one number for the two
        if is_eager_cpu(relations):
            # Compare only the combinations that occur. Their number differs in every batch, and
            # the CPU builds a kernel for each new shape, so pad the list to one of a few lengths.
            # No cell's index points to the padding.
            distinct, index = combination.unique(return_inverse=True)
            distinct = pad(distinct, (0, round_up(len(distinct)) - len(distinct)))
        else:
            # Finding the combinations that occur would make the CPU wait for the GPU, and give a
            # compiled graph a shape that depends on the data. So compare all combinations.
            distinct, index = torch.arange(count**2, device=combination.device), combination
        return self.g["rel"](relations, relations, distinct // count, distinct % count), index


class _Operand(NamedTuple):
    """One argument of a comparison: the distinct heads, or the dependents, of one side.

    Attributes:
        vectors: [K or N, W] The vectors to compare.
        layout: How the vectors are divided into passages.
        of_cell: [C] Which of the vectors each cell uses.
    """

    vectors: Tensor
    layout: Runs
    of_cell: Tensor


def _operands(side: Triplets, word_of_cell: Tensor) -> tuple[_Operand, _Operand]:
    """Return the heads and the dependents of `side`, given the word [C] that each cell uses."""
    passages = side.passages
    heads = _Operand(side.heads, passages.heads, passages.head.take(word_of_cell))
    return heads, _Operand(side.dependents, passages.words, word_of_cell)
