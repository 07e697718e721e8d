"""The features that the arcs model takes from trees and word vectors. None of them is learnt.

Shape letters: N words (those of all premises, then those of all hypotheses), and E the width of
the word vectors. `cells.py` says what a cell is.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from nli.models.arcs.cells import Cells, take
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
        is_root: [N] Whether the word has no head.
        before: [N] The index of the word before it, or N if it is the first of its passage.
        after: [N] The index of the word after it, or N if it is the last.
        cells: The combinations of a premise word with a hypothesis word.
        similarity: [SIMILARITY_FEATURES, cells] How alike each cell's two words are.
    """

    words: Words
    is_root: Tensor
    before: Tensor
    after: Tensor
    cells: Cells
    similarity: Tensor


def link(words: Words, cells: Cells) -> Links:
    """Compute the neighbours of `words`, and the similarity features of their `cells`."""
    cosine = cells.inner_products(normalize(words.vectors))
    same_word = (cosine > SAME_WORD_COSINE).to(cosine.dtype)
    word_count = words.head.shape[0]
    index = torch.arange(word_count, device=words.head.device)

    def in_cells(values: Tensor) -> tuple[Tensor, Tensor]:
        return take(values, cells.premise_word), take(values, cells.hypothesis_word)

    def of_neighbours(values: Tensor, neighbour: Tensor) -> Tensor:
        """For each cell, the value at the cell of its two words' neighbours, if both have one."""
        premise_has, hypothesis_has = in_cells((neighbour != index).to(values.dtype))
        return cells.look_up(values, *in_cells(neighbour)) * premise_has * hypothesis_has

    same_relation = torch.eq(*in_cells(words.relation)).to(cosine.dtype)
    same_head = of_neighbours(same_word, words.head)
    features = [
        same_word,
        cosine,
        same_relation,
        same_head,
        of_neighbours(cosine, words.head),
        same_word * same_relation * same_head,  # The whole triplet is the same.
        of_neighbours(same_word, words.before),
        of_neighbours(same_word, words.after),
    ]
    before = torch.where(words.before == index, word_count, words.before)
    after = torch.where(words.after == index, word_count, words.after)
    return Links(words, words.head == index, before, after, cells, torch.stack(features))
