"""A Hugging Face NLI classifier, as a teacher, a start or a model to answer with."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from nli.core.batching import by_length
from nli.core.hub.errors import first_line
from nli.core.hub.inputs import longest_input
from nli.core.hub.loading import load_model, load_pretrained, load_tokenizer
from nli.corpus.labels import ENTAILMENT, LABELS, NON_ENTAILMENT, LabelMap, mapped_outputs
from nli.errors import InputError

PIECES_AT_ONCE = {"cpu": 1200, "cuda": 32_768}
# Padding on the right changes nothing for these architectures. It does for some others: XLNet and
# GPT-2 classify the last position, and FNet has no attention mask. Those are never padded.
IGNORES_PADDING = {
    "albert",
    "bart",
    "bert",
    "camembert",
    "deberta",
    "deberta-v2",
    "distilbert",
    "electra",
    "modernbert",
    "mpnet",
    "roberta",
    "t5",
    "xlm-roberta",
}


class Classifier:
    def __init__(
        self, name: str, role: str, device: torch.device, label_map: LabelMap | None = None
    ) -> None:
        """`name` is a folder, or is pinned. The weights wait until there is a pair to label."""
        self.name, self.role, self.device = name, role, device
        self.config = load_pretrained("AutoConfig", name, role)
        written = [str(label) for _, label in sorted(self.config.id2label.items())]
        own = mapped_outputs(written, label_map or {})
        self.labels = LABELS if len(own) == 3 else (ENTAILMENT, NON_ENTAILMENT)
        if len(own) != len(self.labels) or set(own) != set(self.labels):
            raise InputError(
                f"The {role} {name} has the labels {', '.join(written[:5])}, but needs "
                "entailment, neutral and contradiction, or entailment and non-entailment. Say what "
                "each means with --label-map THEIRS=OURS (the setting data.label_map), or choose "
                "an NLI classifier."
            )
        self.order = [own.index(label) for label in self.labels]

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self.name, self.role, self.config)

    @cached_property
    def model(self) -> Any:
        kind = "AutoModelForSequenceClassification"
        options: dict[str, Any] = {"dtype": torch.float32, "use_safetensors": True}
        _ = self.tokenizer  # A model without one is refused before its weights are fetched.
        model = load_model(kind, self.name, self.role, **options)
        return model.to(self.device).eval()

    @property
    def reads_last_position(self) -> bool:
        """Whether it is a language model like GPT-2 or XLNet, and not an encoder like BERT."""
        from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

        kind = type(self.config)
        return kind in MODEL_FOR_CAUSAL_LM_MAPPING and kind not in MODEL_FOR_MASKED_LM_MAPPING

    @property
    def longest(self) -> int:
        return longest_input(self.tokenizer, self.config)

    def batches(
        self, premises: Sequence[str], hypotheses: Sequence[str]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some pairs' positions, and their logits in its own order. Too long a pair gets NaN."""
        inputs = self.tokenizer(premises, hypotheses, verbose=False, return_attention_mask=True)
        lengths = np.array([len(ids) for ids in inputs["input_ids"]])
        over, within = (
            np.flatnonzero(lengths > self.longest),
            np.flatnonzero(lengths <= self.longest),
        )
        yield over, np.full((len(over), len(self.labels)), np.nan, np.float32)
        for group in self._groups(lengths[within]):
            chosen = {name: [values[k] for k in within[group]] for name, values in inputs.items()}
            yield within[group], self._logits(chosen)

    @property
    def _can_pad(self) -> bool:
        return self.config.model_type in IGNORES_PADDING and self.tokenizer.pad_token_id is not None

    def _groups(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Which pairs to read together. Where padding would matter, they have the same length."""
        budget = PIECES_AT_ONCE.get(self.device.type, 1200)
        if self._can_pad:
            yield from by_length(lengths, budget)
            return
        # transformers takes only one pair at a time for a decoder that has no padding token.
        most = 1 if getattr(self.config, "pad_token_id", None) is None else None
        for length in np.unique(lengths)[::-1]:
            alike = np.flatnonzero(lengths == length)
            yield from (alike[group] for group in by_length(lengths[alike], budget, most))

    def _logits(self, inputs: dict[str, list[list[int]]]) -> np.ndarray:
        if self._can_pad:
            inputs = self.tokenizer.pad(inputs, padding_side="right")
        model = self.model
        batch = {name: torch.tensor(values, device=self.device) for name, values in inputs.items()}
        try:
            with torch.inference_mode():
                return model(**batch).logits.cpu().numpy()
        except (AttributeError, IndexError, ValueError) as error:
            raise InputError(
                f"The {self.role} {self.name} cannot read these pairs ({first_line(error)}). Check "
                "that its tokenizer and configuration belong to its weights, or choose another."
            ) from None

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
