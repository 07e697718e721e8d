"""A Hugging Face NLI classifier, as a teacher, a start or a model to answer with."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from nli.core import hub
from nli.core.batching import by_length
from nli.errors import InputError
from nli.task.labels import ENTAILMENT, LABELS, NON_ENTAILMENT, LabelMap, mapped_outputs

PIECES_AT_ONCE = {"cpu": 1200, "cuda": 32_768}


class Classifier:
    def __init__(
        self, name: str, role: str, device: torch.device, label_map: LabelMap | None = None
    ) -> None:
        """`name` is a folder, or is pinned. The weights wait until there is a pair to label."""
        self.name, self.role, self.device = name, role, device
        self.config = hub.load("AutoConfig", name, role)
        written = [str(label) for _, label in sorted(self.config.id2label.items())]
        own = mapped_outputs(written, label_map or {})
        self.labels = LABELS if len(own) == 3 else (ENTAILMENT, NON_ENTAILMENT)
        if len(own) != len(self.labels) or set(own) != set(self.labels):
            raise InputError(
                f"The {role} {name} has the labels {', '.join(written[:5])}. Choose one whose "
                "configuration names entailment, neutral and contradiction, or not_entailment."
            )
        self.order = [own.index(label) for label in self.labels]

    @cached_property
    def tokenizer(self) -> Any:
        return hub.load("AutoTokenizer", self.name, self.role)

    @cached_property
    def model(self) -> Any:
        folder = hub.snapshot(self.name, self.role)
        if not any(folder.glob("*.safetensors")):
            raise InputError(
                f"The {self.role} {self.name} has no weights as safetensors, and a pickle could "
                "run code. Choose another, or convert it."
            )
        options = {"dtype": torch.float32, "use_safetensors": True, "output_loading_info": True}
        model, found = hub.load(
            "AutoModelForSequenceClassification", str(folder), self.role, **options
        )
        if missing := sorted(found["missing_keys"]):
            raise InputError(
                f"The {self.role} {self.name} lacks {missing[0]}, so its answers would be random. "
                "Choose a trained NLI classifier."
            )
        return model.to(self.device).eval()

    @property
    def longest(self) -> int:
        return hub.longest_input(self.tokenizer, self.config)

    def batches(
        self, premises: Sequence[str], hypotheses: Sequence[str]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some pairs' positions, and their logits in its own order. Too long a pair gets NaN."""
        inputs = self.tokenizer(premises, hypotheses, verbose=False, split_special_tokens=True)
        lengths = np.array([len(ids) for ids in inputs["input_ids"]])
        over, within = (
            np.flatnonzero(lengths > self.longest),
            np.flatnonzero(lengths <= self.longest),
        )
        yield over, np.full((len(over), len(self.labels)), np.nan, np.float32)
        for group in by_length(lengths[within], PIECES_AT_ONCE.get(self.device.type, 1200)):
            chosen = {name: [values[k] for k in within[group]] for name, values in inputs.items()}
            batch = self.tokenizer.pad(chosen, return_tensors="pt").to(self.device)
            with torch.inference_mode():
                logits = self.model(**batch).logits.cpu().numpy()
            yield within[group], logits

    def shares(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities in the order of `labels`."""
        return torch.tensor(logits)[:, self.order].softmax(1).numpy()

    def probabilities(
        self, premises: Sequence[str], hypotheses: Sequence[str], places: Sequence[str]
    ) -> np.ndarray:
        """[pairs, labels]. A pair that is too long is refused, and never cut."""
        logits, batches = (
            np.empty((len(premises), len(self.labels)), np.float32),
            self.batches(premises, hypotheses),
        )
        for k in next(batches)[0]:
            raise InputError(
                f"{places[k]} is longer than the {self.longest:,} word pieces that {self.name} "
                "reads. Shorten it, or remove the row."
            )
        for group, found in batches:
            logits[group] = found
        return self.shares(logits)
