"""Models side by side on one source."""

import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import Any

import numpy as np
import pyarrow as pa

from nli.corpus.labels import can_score, label_set
from nli.corpus.pairs import passages
from nli.errors import InputError
from nli.evaluation.scores import accuracy, is_right, numbered
from nli.evaluation.significance import compare
from nli.inference.runner import Stream
from nli.inference.source import Pair, Source
from nli.store.folder_model import Model

WARM_UP = Pair("A model reads one pair.", "It is ready.", "The first pair")


def check_comparable(models: Sequence[Model]) -> None:
    if len({model.name for model in models}) < max(len(models), 2):
        raise InputError("Give --model twice or more, with a different model each time.")
    for one, other in permutations(models, 2):
        if not all(can_score(label, other.labels) for label in one.labels):
            raise InputError(
                f"{one.name} has the labels {', '.join(one.labels)}, and {other.name} has "
                f"{', '.join(other.labels)}. Compare models of one task, or say what their "
                "labels mean with --label-map THEIRS=OURS."
            )


class Comparison:
    """If the file or any model is two-way, all are folded to match."""

    def __init__(self, source: Source) -> None:
        self.source, self.labels = source, set(source.meanings.values())
        self.answers: dict[str, list[str]] = {}
        self.models: dict[str, dict[str, Any]] = {}

    def add(self, stream: Stream) -> None:
        """The time counts reading and parsing, and not loading."""
        model, source = stream.model, self.source
        model.probabilities([passages(WARM_UP._asdict(), WARM_UP.place) | {"place": WARM_UP.place}])
        start = time.perf_counter()
        found = stream.with_progress(source.pairs(), source.size)
        self.answers[model.name] = [sys.intern(each.label) for _, each in found]
        self.labels |= {*model.labels}
        self.models[model.name] = {
            "pairs_a_second": source.size / (time.perf_counter() - start),
            "parameters": model.parameters,
            "megabytes": sum(x.stat().st_size for x in model.located.folder.glob("*.safetensors"))
            / 1e6,
        }

    def result(self, top: int) -> dict[str, Any]:
        scored = self._scores() if self.source.labelled_size else {}
        return {
            "pairs": self.source.size,
            "models": {name: scored.get(name, {}) | about for name, about in self.models.items()},
            "differing": int(self._differs().sum()),
            "examples": list(islice(self.differences(), top)),
        }

    def differences(self) -> Iterator[dict[str, Any]]:
        for k, (pair, differs) in enumerate(zip(self.source.pairs(), self._differs(), strict=True)):
            if differs:
                about = {"row": pair.record and pair.record.row.number}
                texts = {"premise": str(pair.premise), "hypothesis": str(pair.hypothesis)}
                answers = {f"model {name}": own[k] for name, own in self.answers.items()}
                yield about | texts | {"gold_label": pair.gold_label} | answers

    @property
    def schema(self) -> pa.Schema:
        """That of `differences`."""
        texts = "premise", "hypothesis", "gold_label", *(f"model {name}" for name in self.answers)
        return pa.schema({"row": pa.int64()} | dict.fromkeys(texts, pa.string()))

    def _differs(self) -> np.ndarray:
        answers = np.stack([numbered(x, label_set(self.labels)) for x in self.answers.values()])
        return np.any(answers != answers[0], 0)

    def _scores(self) -> dict[str, dict[str, Any]]:
        """Each model is tested against the first."""
        rows, gold, premises = zip(
            *(
                (k, x.gold_label, hash(str(x.premise)))
                for k, x in enumerate(self.source.pairs())
                if x.gold_label
            ),
            strict=True,
        )
        labels = label_set(self.labels)
        right = {
            x: is_right(gold, [own[k] for k in rows], labels) for x, own in self.answers.items()
        }
        runs = {name: each[None].astype(float) for name, each in right.items()}
        found = {name: accuracy(each) for name, each in right.items()}
        for name, (mean, margin, p) in compare(runs, next(iter(runs)), np.array(premises)).items():
            known = None if np.isnan(margin) else float(margin)
            found[name] |= {"difference": mean, "margin": known, "p": float(p)}
        return found
