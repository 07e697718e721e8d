"""A split of pairs as plain NumPy arrays.

These hold everything that training and scoring need, so neither needs a parser or pyarrow.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from nli.core.files import check_format, read_json, replacing_folder, write_json

FORMAT = 3  # Version 1 lacks `vocabulary` and `texts`, and version 2 lacks `source` and `teacher`.
# Two values stand in place of a label's index. torch's cross_entropy ignores NO_LABEL. NOT_FIRST
# means any label but the first: it marks non-entailment for a model that has all three labels.
NO_LABEL = -100
NOT_FIRST = -2
UNKNOWN_RELATION = 0  # The relations that a model knows are numbered from 1.
# Where a training pair comes from: a corpus that people wrote, an edit whose label follows from a
# rule, or a near miss, which is a slightly changed pair that the teacher model labels.
WRITTEN, EDIT, NEAR_MISS = range(3)
STRING_FIELDS = ("vocabulary", "texts")  # These are stored as UTF-8, with a line for each string.


@dataclass(frozen=True)
class Arrays:
    """Some pairs, and the words and dependency trees of their texts.

    Each distinct text is stored once. The words of all texts are listed end to end.

    Attributes:
        vectors: [vocabulary, width] The vector of each distinct word.
        length: [texts] The number of words in each text.
        word: [words] Each word's row in `vectors`.
        head: [words] The position of each word's head in the same text, or -1 for a root.
        relation: [words] Each word's dependency relation, as an index into `relations`.
        premise: [pairs] The index of each pair's premise among the texts.
        hypothesis: [pairs] The same for its hypothesis.
        label: [pairs] An index into the model's labels, or NOT_FIRST, or NO_LABEL.
        relations: The names of the dependency relations.
        vocabulary: The word that each row of `vectors` belongs to.
        texts: The texts themselves.
        source: [pairs] WRITTEN, EDIT or NEAR_MISS. None means that all pairs are WRITTEN.
        teacher: [pairs, the teacher's labels] The teacher's probabilities, if there is a teacher.
            A pair that it did not read has zeros.
    """

    vectors: np.ndarray
    length: np.ndarray
    word: np.ndarray
    head: np.ndarray
    relation: np.ndarray
    premise: np.ndarray
    hypothesis: np.ndarray
    label: np.ndarray
    relations: list[str]
    vocabulary: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    source: np.ndarray | None = None
    teacher: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def start(self) -> np.ndarray:
        """[texts] The index of each text's first word."""
        return self.length.cumsum(dtype=np.int64) - self.length

    def span(self, text: int) -> slice:
        """Return the part of `word`, `head` and `relation` that has the text with index `text`."""
        return slice(self.start[text], self.start[text] + self.length[text])

    def words(self, text: int) -> list[str]:
        """Return the words of the text with index `text`."""
        return [self.vocabulary[word] for word in self.word[self.span(text)]]

    def relation_numbers(self, known: Sequence[str]) -> np.ndarray:
        """Return the number that a model with the `known` relations gives each of ours."""
        numbers = {name: number for number, name in enumerate(known, UNKNOWN_RELATION + 1)}
        return np.array([numbers.get(name, UNKNOWN_RELATION) for name in self.relations], np.int64)

    def select(self, kept: slice | np.ndarray) -> Self:
        """Return a copy with only the pairs that the index or mask `kept` selects."""
        names = "premise", "hypothesis", "label", "source", "teacher"
        columns = {name: getattr(self, name) for name in names}
        selected = {name: column[kept] for name, column in columns.items() if column is not None}
        return replace(self, **selected)

    def supervised(self, sources: Collection[int], taught: bool) -> Self:
        """Return a copy with only the pairs from `sources`, and with the teacher's if `taught`."""
        kept = self if self.source is None else self.select(np.isin(self.source, list(sources)))
        return kept if taught else replace(kept, teacher=None)

    def without_syntax(self) -> Self:
        """Return a copy without syntax: each word's head is the word before, under one relation."""
        head = np.arange(len(self.word)) - np.repeat(self.start, self.length) - 1
        relation = np.zeros_like(self.relation)
        return replace(self, head=head.astype(np.int16), relation=relation, relations=["dep"])

    def save(self, path: Path) -> None:
        """Write the arrays to the safetensors file `path`."""
        tensors = {column.name: getattr(self, column.name) for column in fields(self)}
        for name in STRING_FIELDS:
            lines = "".join(f"{line}\n" for line in tensors[name])
            tensors[name] = np.frombuffer(lines.encode(), np.uint8)
        tensors = {name: value for name, value in tensors.items() if value is not None}
        # All metadata goes under one key. safetensors writes several keys in no fixed order, and
        # DVC would then see a changed file.
        metadata = {"format": FORMAT, "relations": tensors.pop("relations")}
        save_file(tensors, path, {"rhd-nli": json.dumps(metadata)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the file `path`, which `save` wrote in this or an earlier release."""
        with safe_open(path, "numpy") as file:
            metadata = json.loads(file.metadata()["rhd-nli"])
            check_format(path, metadata["format"], FORMAT)
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        for name in tensors.keys() & STRING_FIELDS:
            tensors[name] = tensors[name].tobytes().decode().split("\n")[:-1]
        return cls(**tensors, relations=metadata["relations"])


@dataclass(frozen=True)
class Features:
    """The output of the embed stage.

    Attributes:
        splits: Each split's arrays, by its name.
        origin: How they were made, which a model records: the parser, the vectors, the labels, the
            data files, and the corpus's column names.
    """

    splits: dict[str, Arrays]
    origin: dict[str, Any]

    def save(self, folder: Path) -> None:
        """Replace `folder` by one with a file for each split."""
        with replacing_folder(folder) as draft:
            for name, arrays in self.splits.items():
                arrays.save(draft / f"{name}.safetensors")
            write_json(draft / "features.json", {"splits": list(self.splits), **self.origin})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the splits that `save` wrote to `folder`."""
        metadata = read_json(folder / "features.json")
        names = metadata.pop("splits")
        return cls({name: Arrays.load(folder / f"{name}.safetensors") for name in names}, metadata)
