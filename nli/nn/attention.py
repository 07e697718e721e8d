"""Cross-attention between each premise and its hypothesis, on packed words.

A cell combines one premise word with one hypothesis word of the same pair, and a `Grid` lists
all the cells of a batch. Its rows are premise words and its columns are hypothesis words.

Shape letters: C cells, D the width of a vector.
"""

from torch import Tensor
from torch.linalg import vector_norm

from nli.nn.batch import Batch
from nli.nn.output import Alignment
from nli.nn.packed import Grid, group_softmax, inner_products, mix

SAME_WORD_COSINE = 0.9999  # two static vectors with a higher cosine count as the same word
MIN_NORM = 1e-12  # so that a vector of zeros has a cosine of 0 with every vector
# A word's presence is a multiplier that can mask the word (see `nli.nn.pushes`). This is added to
# each presence before its logarithm is taken, so that the softmax is defined even when every word
# of a passage is masked.
PRESENCE_EPSILON = 1e-30


def word_similarity(batch: Batch, cells: Grid) -> tuple[Tensor, Tensor]:
    """Compare the static vectors of the two words in each of the `cells` of `batch`.

    Returns:
        Two [C] tensors: 1 where the vectors are the same and 0 elsewhere, and their cosine.
    """
    premise, hypothesis = batch.premise.vectors, batch.hypothesis.vectors
    # Dividing each cell by its two norms is faster than normalising the vectors first.
    row_norm, column_norm = (
        vector_norm(vectors, dim=1).clamp(min=MIN_NORM) for vectors in (premise, hypothesis)
    )
    norms = row_norm.take(cells.row) * column_norm.take(cells.column)
    cosine = inner_products(premise, hypothesis, cells) / norms
    return (cosine > SAME_WORD_COSINE).to(cosine.dtype), cosine


def align(
    scores: Tensor,
    cells: Grid,
    premise_presence: Tensor | None = None,
    hypothesis_presence: Tensor | None = None,
) -> Alignment:
    """Turn scores into attention weights, by a softmax over each row and one over each column.

    Args:
        scores: [C] The attention score of each cell.
        cells: The grid that the scores belong to.
        premise_presence: [rows] A multiplier for the attention that each premise word receives,
            applied before the weights are normalised. 0 masks the word, and None masks no word.
        hypothesis_presence: [columns] The same for each hypothesis word.
    """

    def masked_scores(presence: Tensor | None, word: Tensor) -> Tensor:
        if presence is None:
            return scores
        return scores + (presence + PRESENCE_EPSILON).log().take(word)

    by_row = group_softmax(masked_scores(hypothesis_presence, cells.column), cells.row, cells.rows)
    by_column = group_softmax(
        masked_scores(premise_presence, cells.row), cells.column, cells.columns
    )
    return Alignment(cells, by_row, by_column)


def attend(premise: Tensor, hypothesis: Tensor, alignment: Alignment) -> tuple[Tensor, Tensor]:
    """Give each word the attention-weighted average of the other passage's vectors.

    Args:
        premise: [rows, D] A vector for each premise word.
        hypothesis: [columns, D] A vector for each hypothesis word.
        alignment: The attention weights.

    Returns:
        [rows, D] an average of hypothesis vectors for each premise word, and [columns, D] an
        average of premise vectors for each hypothesis word.
    """
    cells = alignment.cells
    return (
        mix(hypothesis, alignment.premise, cells),
        mix(premise, alignment.hypothesis, cells.transposed()),
    )
