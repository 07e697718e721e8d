"""One split as plain arrays: all that training and scoring need, with no parser or table."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from nli.core.files import check_format, read_json, replacing_folder, write_json

FORMAT = 3  # version 1 lacks STRINGS, and 2 lacks `source` and `teacher`
NO_LABEL = -100  # in place of a label's index; cross_entropy ignores it
NOT_FIRST = -2  # non-entailment, for a model that tells neutral from contradiction
WRITTEN, EDIT, NEAR_MISS = range(3)  # where a pair comes from
STRINGS = ("vocabulary", "texts")  # stored as UTF-8, with a line for each


@dataclass(frozen=True)
class Arrays:
    vectors: np.ndarray  # [vocabulary, width] for this split's own words
    length: np.ndarray  # [texts]; the next three list the words of all texts, end to end
    word: np.ndarray  # a row of `vectors`
    head: np.ndarray  # a position in the same text, or -1 for a root
    relation: np.ndarray  # an index into `relations`
    premise: np.ndarray  # [pairs] a text's index
    hypothesis: np.ndarray  # [pairs]
    label: np.ndarray  # [pairs] an index into the model's labels, NOT_FIRST, or NO_LABEL
    relations: list[str]
    vocabulary: list[str] = field(default_factory=list)  # the word of each row of `vectors`
    texts: list[str] = field(default_factory=list)
    source: np.ndarray | None = None  # [pairs] such as EDIT, if not all are WRITTEN
    teacher: np.ndarray | None = None  # [pairs, its labels] probabilities, or 0 if it gave none

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def start(self) -> np.ndarray:
        """[texts] where each one's words begin."""
        return self.length.cumsum(dtype=np.int64) - self.length

    def span(self, text: int) -> slice:
        """A text's part of `word`, `head` and `relation`."""
        return slice(self.start[text], self.start[text] + self.length[text])

    def words(self, text: int) -> list[str]:
        return [self.vocabulary[word] for word in self.word[self.span(text)]]

    def select(self, kept: slice | np.ndarray) -> Self:
        """With only these pairs."""
        names = "premise", "hypothesis", "label", "source", "teacher"
        own: dict[str, Any] = {x: y[kept] for x in names if (y := getattr(self, x)) is not None}
        return replace(self, **own)

    def supervised(self, sources: Collection[int], taught: bool) -> Self:
        """With only the pairs from these sources, and without the teacher unless `taught`."""
        kept = self if self.source is None else self.select(np.isin(self.source, list(sources)))
        return kept if taught else replace(kept, teacher=None)

    def chained(self) -> Self:
        """Without the parse: each word's head is the one before it, and all share one relation."""
        head = np.arange(len(self.word)) - np.repeat(self.start, self.length) - 1
        relation = np.zeros_like(self.relation)
        return replace(self, head=head.astype(np.int16), relation=relation, relations=["dep"])

    def save(self, path: Path) -> None:
        tensors = {each.name: getattr(self, each.name) for each in fields(self)}
        for name in STRINGS:
            lines = "".join(f"{line}\n" for line in tensors[name])
            tensors[name] = np.frombuffer(lines.encode(), np.uint8)
        tensors = {name: value for name, value in tensors.items() if value is not None}
        # One key, since safetensors writes several in no fixed order and DVC hashes the bytes.
        about = {"format": FORMAT, "relations": tensors.pop("relations")}
        save_file(tensors, path, {"rhd-nli": json.dumps(about)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["rhd-nli"])
            check_format(path, about["format"], FORMAT)
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        for name in tensors.keys() & STRINGS:
            tensors[name] = tensors[name].tobytes().decode().split("\n")[:-1]
        return cls(**tensors, relations=about["relations"])


@dataclass(frozen=True)
class Features:
    """Some splits, and what a model must know of their making: parser, vectors, labels, layout."""

    splits: dict[str, Arrays]
    origin: dict[str, Any]

    def save(self, folder: Path) -> None:
        with replacing_folder(folder) as draft:
            for name, arrays in self.splits.items():
                arrays.save(draft / f"{name}.safetensors")
            write_json(draft / "features.json", {"splits": list(self.splits), **self.origin})

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = read_json(folder / "features.json")
        names = about.pop("splits")
        return cls({name: Arrays.load(folder / f"{name}.safetensors") for name in names}, about)
