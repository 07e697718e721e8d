"""Comparing several models on the same pairs: the work of `nli compare`."""

import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import Any

import numpy as np

from nli.corpus.columns import DOCUMENT_FIELDS, PASSAGE_FIELDS
from nli.corpus.labels import ENTAILMENT, can_score, label_set
from nli.errors import InputError
from nli.evaluation.grounding import Verdicts, balanced_correctness, grounding_scores, verify_rows
from nli.evaluation.scores import accuracy, is_right, label_indices
from nli.evaluation.scoring import accuracy_by, groups_of
from nli.evaluation.significance import compare
from nli.inference.runner import Runner
from nli.inference.source import PairSource
from nli.store.model import Model
from nli.text.encode_pairs import TextPair

WARM_UP = TextPair("A model reads one pair.", "It is ready.", "The first pair")
VERDICTS = "unsupported", "supported"


def check_comparable(models: Sequence[Model]) -> None:
    """Refuse `models` unless they are two or more different models of the same task."""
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
    """Collects the answers of one model after another to the pairs in `source`.

    If the pairs or any model have only the labels entailment and non-entailment, then neutral and
    contradiction count as non-entailment for all models. Documents and claims are verified, and
    the models are tested on their balanced accuracy.

    Args:
        source: The pairs, or the documents and claims.
        by: Columns to group the rows by. Each of their values gets scores of its own.
        threshold: The lowest support at which a claim counts as supported.
    """

    def __init__(self, source: PairSource, by: Sequence[str], threshold: float) -> None:
        self.source, self.threshold = source, threshold
        self.groups = {column: groups_of(source, column) for column in by}
        self.labels = set() if source.has_documents else set(source.meanings.values())
        self.sides = DOCUMENT_FIELDS if source.has_documents else PASSAGE_FIELDS
        self.verdicts: dict[str, Verdicts] = {}
        self.answers: dict[str, list[str]] = {}
        self.costs: dict[str, dict[str, Any]] = {}

    def add(self, runner: Runner) -> None:
        """Predict every pair with `runner`. The recorded time includes parsing, but not loading."""
        model, source = runner.model, self.source
        model.probabilities([WARM_UP])
        start = time.perf_counter()
        if source.has_documents:
            self.verdicts[model.name] = verdicts = verify_rows(
                runner, self.threshold, source, False
            )
            answers = [VERDICTS[passed] for passed in verdicts.passed.tolist()]
        else:
            predictions = runner.with_progress(source.pairs(), source.size)
            answers = [sys.intern(prediction.label) for _, prediction in predictions]
        seconds = time.perf_counter() - start
        self.answers[model.name] = answers
        self.labels |= set(VERDICTS if source.has_documents else model.labels)
        weight_files = model.located.folder.glob("*.safetensors")
        self.costs[model.name] = {
            f"{self._unit}_a_second": source.size / seconds,
            "parameters": model.parameters,
            "megabytes": sum(file.stat().st_size for file in weight_files) / 1e6,
        }

    def result(self, top: int) -> dict[str, Any]:
        """Return each model's figures, and the first `top` pairs on which the models differ."""
        scores = self._scores() if self.source.labelled_size else {}
        return {
            self._unit: self.source.size,
            **({"threshold": self.threshold} if self.source.has_documents else {}),
            "models": {name: scores.get(name, {}) | costs for name, costs in self.costs.items()},
            "differing": int(self._differs().sum()),
            "examples": list(islice(self.differences(), top)),
        }

    def differences(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each pair on which the models differ."""
        differs = self._differs()
        for index, pair in enumerate(self.source.pairs()):
            if differs[index]:
                texts = (str(pair.fields[side]) for side in PASSAGE_FIELDS)
                gold = pair.gold_label
                if gold and self.source.has_documents:
                    gold = VERDICTS[gold == ENTAILMENT]
                yield {
                    "row": pair.row,
                    **dict(zip(self.sides, texts, strict=True)),
                    "gold_label": gold,
                    **{f"model {name}": labels[index] for name, labels in self.answers.items()},
                }

    @property
    def difference_columns(self) -> dict[str, str]:
        """The name and type of each column in the rows of `differences`."""
        text_columns = [*self.sides, "gold_label", *(f"model {name}" for name in self.answers)]
        return {"row": "int64"} | dict.fromkeys(text_columns, "string")

    @property
    def _unit(self) -> str:
        return "rows" if self.source.has_documents else "pairs"

    def _differs(self) -> np.ndarray:
        labels = label_set(self.labels)
        answers = np.stack(
            [label_indices(predicted, labels) for predicted in self.answers.values()]
        )
        return np.any(answers != answers[0], 0)

    def _scores(self) -> dict[str, dict[str, Any]]:
        """Return each model's accuracy, and the paired test of each against the first."""
        rows, gold, premises = [], [], []
        for index, pair in enumerate(self.source.pairs()):
            if pair.gold_label:
                rows.append(index)
                gold.append(pair.gold_label)
                premises.append(hash(pair.premise))
        correct, scores = {}, {}
        for name, predicted in self.answers.items():
            if self.source.has_documents:
                verdicts = self.verdicts[name].select(rows)
                correct[name] = balanced_correctness(verdicts)
                scores[name] = grounding_scores(verdicts, self.groups)
            else:
                labels = label_set(self.labels)
                correct[name] = is_right(gold, [predicted[row] for row in rows], labels)
                scores[name] = accuracy(correct[name]) | accuracy_by(correct[name], self.groups)
        # The test takes several runs of each model, and here each model has one.
        runs = {name: is_correct[None].astype(float) for name, is_correct in correct.items()}
        tests = compare(runs, next(iter(runs)), np.array(premises))
        for name, (difference, margin, p) in tests.items():
            known_margin = None if np.isnan(margin) else float(margin)
            scores[name] |= {"difference": difference, "margin": known_margin, "p": float(p)}
        return scores
