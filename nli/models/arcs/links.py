"""The features that the arcs model takes from trees and word vectors. None of them is learnt.

Shape letters: N words (those of all premises, then those of all hypotheses), and E the width of
the word vectors. `cells.py` says what a cell is.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from nli.models.arcs.cells import Cells
from nli.nn.attention import SAME_WORD_COSINE

SIMILARITY_FEATURES = 8


class Words(NamedTuple):
    """The input of the arcs model. A word that lacks a neighbour has its own index in its place.

    Attributes:
        vectors: [N, E] Each word's static vector.
        relation: [N] The number of its dependency relation.
        side: [N] 0 for a word of a premise, and 1 for a word of a hypothesis.
        head: [N] The index of its head.
        before: [N] The index of the word before it in its passage.
        after: [N] The index of the word after it.
    """

    vectors: Tensor
    relation: Tensor
    side: Tensor
    head: Tensor
    before: Tensor
    after: Tensor


class Links(NamedTuple):
    """How the words of a batch are connected, within each passage and across the two.

    Attributes:
        words: The words themselves.
        has_head: [N, 1] 1 if the word has a head, and 0 if it is a root.
        has_before: [N, 1] 1 if a word comes before it in its passage.
        has_after: [N, 1] 1 if a word comes after it.
        cells: The combinations of a premise word with a hypothesis word.
        similarity: [cells, SIMILARITY_FEATURES] How alike each cell's two words are.
    """

    words: Words
    has_head: Tensor
    has_before: Tensor
    has_after: Tensor
    cells: Cells
    similarity: Tensor


def link(words: Words, cells: Cells) -> Links:
    """Compute the neighbour masks of `words`, and the similarity features of their `cells`."""
    cosine = cells.inner_products(normalize(words.vectors))
    same_word = (cosine > SAME_WORD_COSINE).to(cosine.dtype)
    index = torch.arange(words.head.shape[0], device=words.head.device)
    has_head, has_before, has_after = (
        (neighbour != index).to(cosine.dtype)
        for neighbour in (words.head, words.before, words.after)
    )

    def in_cells(values: Tensor) -> tuple[Tensor, Tensor]:
        return values[cells.premise_word], values[cells.hypothesis_word]

    def of_neighbours(values: Tensor, neighbour: Tensor, has_neighbour: Tensor) -> Tensor:
        """For each cell, the value at the cell of its two words' neighbours, if both have one."""
        premise_has, hypothesis_has = in_cells(has_neighbour)
        return cells.look_up(values, *in_cells(neighbour)) * premise_has * hypothesis_has

    same_relation = torch.eq(*in_cells(words.relation)).to(cosine.dtype)
    same_head = of_neighbours(same_word, words.head, has_head)
    features = [
        same_word,
        cosine,
        same_relation,
        same_head,
        of_neighbours(cosine, words.head, has_head),
        same_word * same_relation * same_head,  # The whole triplet is the same.
        of_neighbours(same_word, words.before, has_before),
        of_neighbours(same_word, words.after, has_after),
    ]
    masks = has_head[:, None], has_before[:, None], has_after[:, None]
    return Links(words, *masks, cells, torch.stack(features, -1))
