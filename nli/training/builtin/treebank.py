"""spaCy's trees as arrays, and the batches that the built-in parser is trained on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.text.syntax.tree import ROOT

# A text of more words than this is cut after each of its sentences with the given probability.
LONG_TEXT, CUT_PROBABILITY = 50, 0.75
# Every batch has the same number of words, padding included, and one of a few lengths that divide
# that number.
BATCH_WORDS = 6720
PADDED_LENGTHS = (4, 6, 7, 8, 10, 12, 14, 16, 20, 21, 24, 28, 30, 35, 42, 48, 56, 70, 84, 120)
# People often type with no capitals and no final mark, so some examples are given in that way.
# They keep the tree of the text as it was written.
LOWER_CASE_PROBABILITY, NO_FINAL_MARK_PROBABILITY = 0.2, 0.25
FINAL_MARKS = (".", "?", "!")
EXAMPLES_SORTED_TOGETHER = 200_000


class TreeBatch(NamedTuple):
    """Examples padded to one length. Every array is [examples, length].

    Attributes:
        word: Each word's index in the treebank's vocabulary.
        present: True for a word and False for padding.
        starts_sentence: Whether the word is the first of a sentence.
        head: The position of the word's head. A root has its own position.
        relation: The index of the word's relation.
        tag: The index of the word's tag.
    """

    word: np.ndarray
    present: np.ndarray
    starts_sentence: np.ndarray
    head: np.ndarray
    relation: np.ndarray
    tag: np.ndarray


@dataclass(frozen=True)
class Treebank:
    """The parsed texts of several files, with all of their words end to end.

    Attributes:
        vocabulary: The distinct words, and their lower-case forms.
        relations: The names of the relations.
        tags: The tags, each a part of speech and its features with a space between them.
        lower_case: For each word of `vocabulary`, the index of its lower-case form.
        text_lengths: The number of words in each text.
        text_weights: How often each text is to be drawn, in relation to the others.
        word: Each word's index in `vocabulary`.
        starts_sentence: Whether each word is the first of a sentence.
        head_offset: How far each word's head is after it, which is 0 for a root.
        relation: Each word's index in `relations`.
        tag: Each word's index in `tags`.
    """

    vocabulary: list[str]
    relations: list[str]
    tags: list[str]
    lower_case: np.ndarray
    text_lengths: np.ndarray
    text_weights: np.ndarray
    word: np.ndarray
    starts_sentence: np.ndarray
    head_offset: np.ndarray
    relation: np.ndarray
    tag: np.ndarray


def build_treebank(files: Sequence[pa.Table]) -> Treebank:
    """Join the parses of several `files`, as `parse_texts` gives them.

    Each file gets a part of the training in proportion to the square root of its number of words,
    so that one large file does not drown the genres of the small ones.
    """
    texts = pa.concat_tables(files)
    columns = {name: pc.list_flatten(texts[name]) for name in texts.column_names[1:]}
    file_lengths = [pc.list_value_length(file["word"]).to_numpy() for file in files]
    lengths = np.concatenate(file_lengths)
    positions = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    heads, sentences = columns["head"].to_numpy(), columns["sentence"].to_numpy()

    written, word = _index(columns["word"])
    relations, relation = _index(columns["relation"])
    tags, tag = _index(pc.binary_join_element_wise(columns["pos"], columns["features"], " "))
    vocabulary = list(dict.fromkeys([*written, *map(str.lower, written)]))
    index = {spelling: k for k, spelling in enumerate(vocabulary)}
    return Treebank(
        vocabulary=vocabulary,
        relations=relations,
        tags=tags,
        lower_case=np.array([index[spelling.lower()] for spelling in written]),
        text_lengths=lengths,
        text_weights=np.concatenate([np.full(len(n), n.sum() ** -0.5) for n in file_lengths]),
        word=word,
        starts_sentence=(positions == 0) | (np.diff(sentences, prepend=0) != 0),
        head_offset=np.where(heads == ROOT, 0, heads - positions).astype(np.int16),
        relation=relation.astype(np.int16),
        tag=tag.astype(np.int16),
    )


def _index(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """Return the distinct strings in sorted order, and each row's index among them."""
    distinct = pc.unique(column).sort()
    return distinct.to_pylist(), pc.index_in(column, distinct).to_numpy()


def training_batches(treebank: Treebank, seed: int) -> Iterator[TreeBatch]:
    """Yield batches without end, each of examples that have about the same length.

    Args:
        treebank: The trees to draw examples from.
        seed: The seed of the order, and of which examples lose their capitals or final mark.
    """
    generator = np.random.default_rng(seed)
    starts, lengths, weights = _cut_examples(treebank, generator)
    final_marks = [k for k, word in enumerate(treebank.vocabulary) if word in FINAL_MARKS]
    last = starts + lengths - 1
    can_lose_mark = np.isin(treebank.word[last], final_marks) & (treebank.head_offset[last] != 0)
    # Every example comes due at regular intervals, so none is repeated by chance or left out.
    intervals = weights.sum() / weights / min(EXAMPLES_SORTED_TOGETHER, len(starts))
    due = generator.random(len(starts)) * intervals
    while True:
        due -= 1
        chosen = generator.permutation(np.flatnonzero(due < 0))
        due[chosen] += intervals[chosen]
        loses_mark = generator.random(len(chosen)) < NO_FINAL_MARK_PROBABILITY
        sizes = lengths[chosen] - (loses_mark & can_lose_mark[chosen])
        padded_lengths = np.take(PADDED_LENGTHS, np.searchsorted(PADDED_LENGTHS, sizes))
        batches = []
        for length in np.unique(padded_lengths).tolist():
            rows, size = np.flatnonzero(padded_lengths == length), BATCH_WORDS // length
            # The last batch is filled up with examples from the first.
            batches += list(np.resize(rows, (math.ceil(len(rows) / size), size)))
        for number in generator.permutation(len(batches)):
            rows = batches[number]
            yield _pad(treebank, starts[chosen[rows]], sizes[rows], generator)


def _cut_examples(
    treebank: Treebank, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut long texts into runs of whole sentences. Return each run's start, length and weight."""
    text_starts = treebank.text_lengths.cumsum() - treebank.text_lengths
    sentence_starts = np.flatnonzero(treebank.starts_sentence)
    texts = np.searchsorted(text_starts, sentence_starts, "right") - 1
    cut = (treebank.text_lengths[texts] > LONG_TEXT) & (
        generator.random(len(texts)) < CUT_PROBABILITY
    )
    begins_example = cut | (sentence_starts == text_starts[texts])
    starts, texts = sentence_starts[begins_example], texts[begins_example]
    lengths = np.diff(starts, append=len(treebank.word))
    kept = lengths <= PADDED_LENGTHS[-1]
    return starts[kept], lengths[kept], treebank.text_weights[texts[kept]]


def _pad(
    treebank: Treebank, starts: np.ndarray, lengths: np.ndarray, generator: np.random.Generator
) -> TreeBatch:
    positions = np.arange(BATCH_WORDS // len(starts))
    present = positions < lengths[:, None]
    rows = starts[:, None] + positions * present
    words = treebank.word[rows]
    lowered = generator.random((len(starts), 1)) < LOWER_CASE_PROBABILITY
    # A third of those keep the first word as it is, which is how a text in capitals is cleaned.
    lowered = lowered & ((positions > 0) | (generator.random((len(starts), 1)) > 1 / 3))
    heads = positions + treebank.head_offset[rows] * present
    return TreeBatch(
        word=np.where(lowered, treebank.lower_case[words], words),
        present=present,
        starts_sentence=treebank.starts_sentence[rows],
        # A word whose head was the final mark becomes a root.
        head=np.where(present & (heads < lengths[:, None]), heads, positions),
        relation=treebank.relation[rows].astype(np.int64),
        tag=treebank.tag[rows].astype(np.int64),
    )
