"""The small dependency parser that ships in the package, run by ONNX Runtime.

It has learnt to imitate spaCy's parser, as converted to Universal Dependencies. Its network is
defined in `nli.training.builtin.network`, and docs/builtin.md says how to rebuild it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nli.core.files import fingerprint, read_json
from nli.core.onnx_runtime import open_session
from nli.errors import InputError
from nli.text.syntax.decoding import decode_trees
from nli.text.syntax.spelling import spelling_features
from nli.text.syntax.tokenizer import tokenize
from nli.text.syntax.tree import ROOT, Parse, Trees, index_strings
from nli.text.vectors.compressed import builtin_checksum, builtin_vectors

BUILTIN_PARSER = Path(__file__).with_name("builtin")
RECORD = "parser.json"
GRAPHS = ("words", "heads", "relations", "tags")

BATCH_WORDS = 512  # A batch of this many words, with padding, stays in the processor's cache.
# Attention takes time in the square of the length, so a text of more than PIECE_WORDS is parsed in
# pieces. Each ends where a sentence does, unless that would make it longer than MAX_PIECE_WORDS.
PIECE_WORDS, MAX_PIECE_WORDS = 80, 200
FINAL_MARKS = frozenset(".?!")


def builtin_identity() -> dict[str, str]:
    """Return what a trained model records about the built-in parser."""
    checksum = read_json(BUILTIN_PARSER / RECORD)["checksum"]
    return {"name": "builtin", "version": "1", "model": "en", "checksum": checksum}


def files_checksum(folder: Path, relations: list[str], tags: list[str]) -> str:
    """Return a checksum of all that a parser reads, for the rebuild command to record.

    Args:
        folder: The folder that holds the graphs.
        relations: The names of the relations that the graphs score.
        tags: The tags that the graphs score.
    """
    graphs = [folder / f"{name}.onnx" for name in GRAPHS]
    return fingerprint(graphs, relations, tags, builtin_checksum())


class _Analysis(NamedTuple):
    """The trees of some texts, and two more arrays with an entry for each word."""

    trees: Trees
    starts_sentence: np.ndarray
    tag: np.ndarray


class BuiltinParser:
    """The parser in a `folder` that the rebuild command has filled.

    It runs on the calling thread alone, so it can be shared by threads and by forked processes.
    A text's trees do not depend on the texts that it is parsed with.
    """

    def __init__(self, folder: Path = BUILTIN_PARSER) -> None:
        record = read_json(folder / RECORD)
        self._relations: list[str] = record["relations"]
        self._root_relation = self._relations.index("root")
        self._pos, self._features = zip(*(tag.split(" ") for tag in record["tags"]), strict=True)
        self._graphs = {name: _open_graph(folder / f"{name}.onnx") for name in GRAPHS}
        self._vectors = builtin_vectors()

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each of the `texts`, in order."""
        return self._parses(self._analyse(list(map(tokenize, texts)), tags=True))

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations of `texts` as flat arrays, with their vectors."""
        return self._analyse(list(map(tokenize, texts))).trees

    def parse_sentences(self, sentences: Sequence[list[str]]) -> list[Parse]:
        """Return one tree for each of the `sentences`, which are already split into words."""
        return self._parses(self._analyse(sentences, tags=True, split_sentences=False))

    def _analyse(
        self, texts: Sequence[list[str]], tags: bool = False, split_sentences: bool = True
    ) -> _Analysis:
        """Run the network on tokenized texts. The tags are left as zeros unless `tags` is set."""
        vocabulary, word = index_strings(chain.from_iterable(texts))
        vectors, known = self._vectors.look_up(vocabulary)
        inputs = {"vectors": vectors * known[:, None], "spelling": spelling_features(vocabulary)}
        [embeddings] = self._run("words", inputs)

        lengths = pieces = np.fromiter(map(len, texts), np.int64, len(texts))
        if split_sentences and lengths.max(initial=0) > PIECE_WORDS:
            pieces = np.fromiter(chain.from_iterable(map(_piece_lengths, texts)), np.int64)
        head_offset, relation, tag = np.zeros((3, len(word)), np.int64)
        starts_sentence = np.zeros(len(word), bool)
        for rows, present in _batches(pieces):
            inputs = {
                "embeddings": embeddings.take(word[rows], axis=0),
                "present": present.astype(np.float32),
            }
            states, scores, start_logits = self._run("heads", inputs)
            starts = (start_logits > 0) & present & split_sentences
            starts[:, 0] = True
            offsets = decode_trees(scores, starts, present) - np.arange(rows.shape[1])
            # No arc passes over padding, so a head's offset is the same once padding is dropped.
            rows, offsets, states = rows[present], offsets[present], states[present]
            head_offset[rows], starts_sentence[rows] = offsets, starts[present]
            relation[rows] = self._name_arcs(states, offsets)
            if tags:
                tag[rows] = self._run("tags", {"states": states})[0].argmax(axis=1)

        is_root = head_offset == 0
        relation[is_root] = self._root_relation
        positions = np.arange(len(word)) - (lengths.cumsum() - lengths).repeat(lengths)
        head = np.where(is_root, ROOT, positions + head_offset)
        trees = Trees(lengths, vocabulary, word, head, list(self._relations), relation, vectors)
        return _Analysis(trees, starts_sentence, tag)

    def _name_arcs(self, states: np.ndarray, head_offsets: np.ndarray) -> np.ndarray:
        """Return each word's best relation other than "root"."""
        heads = np.arange(len(states)) + head_offsets
        [logits] = self._run("relations", {"states": states, "heads": heads})
        logits[:, self._root_relation] = -np.inf
        return logits.argmax(axis=1)

    def _run(self, graph: str, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        return self._graphs[graph].run(None, inputs)

    def _parses(self, analysis: _Analysis) -> list[Parse]:
        trees, tags = analysis.trees, analysis.tag.tolist()
        columns = (
            [trees.vocabulary[index] for index in trees.word.tolist()],
            trees.head.tolist(),
            [trees.relations[index] for index in trees.relation.tolist()],
            [self._pos[index] for index in tags],
            [self._features[index] for index in tags],
        )
        return [
            Parse(
                (analysis.starts_sentence[start:end].cumsum() - 1).tolist(),
                *(column[start:end] for column in columns),
            )
            for start, end in pairwise([0, *trees.length.cumsum().tolist()])
        ]


def _open_graph(path: Path) -> Any:
    """Return an ONNX Runtime session that has no threads of its own."""
    try:
        return open_session(path.read_bytes())
    except Exception as error:  # ONNX Runtime's errors share no other base class.
        raise InputError(f"{path} cannot be loaded ({error}). Install the package again.") from None


def _piece_lengths(words: list[str]) -> Iterator[int]:
    """Yield the lengths of the pieces in which a text of these `words` is parsed."""
    start = 0
    while len(words) - start > PIECE_WORDS:
        limit = min(start + MAX_PIECE_WORDS, len(words))
        ends = (end for end in range(start + 1, limit) if _ends_sentence(words, end))
        end = next(ends, limit)
        for later_end in ends:
            if later_end - start > PIECE_WORDS:
                break
            end = later_end
        yield end - start
        start = end
    yield len(words) - start


def _ends_sentence(words: list[str], end: int) -> bool:
    """Return whether the punctuation shows clearly that a sentence ends before `words[end]`."""
    return words[end - 1] in FINAL_MARKS and words[end][0].isalnum()


def _batches(lengths: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Group pieces of about the same length, whose words lie end to end, into padded batches.

    Yields:
        Two arrays of [pieces, length]: the index of each word among all the words, and whether
        the entry is a word rather than padding.
    """
    starts = lengths.cumsum() - lengths
    order = lengths.argsort()[::-1][: np.count_nonzero(lengths)]
    while len(order):
        positions = np.arange(lengths[order[0]])
        size = max(BATCH_WORDS // len(positions), 1)
        batch, order = order[:size, None], order[size:]
        present = positions < lengths[batch]
        yield starts[batch] + positions * present, present
