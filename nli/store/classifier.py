"""An NLI classifier in the layout of Hugging Face transformers, behind the `Model` protocol."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.batching import batches_by_length
from nli.core.device import best_device
from nli.core.hub.download import public_name
from nli.core.hub.errors import first_line
from nli.core.hub.inputs import max_input_tokens
from nli.core.hub.loading import load_model, load_pretrained, load_tokenizer
from nli.corpus.labels import ENTAILMENT, LABELS, NON_ENTAILMENT, LabelMap, mapped_outputs
from nli.errors import InputError
from nli.models.baselines.settings import CrossEncoderSettings
from nli.store.credits import stated_in_card
from nli.store.locate import ModelLocation
from nli.store.model import Attributions, Model, StartingPoint
from nli.text.arrays import Arrays
from nli.text.encode_pairs import TextPair

# The number of subword tokens in a batch, padding included.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1200, 32_768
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


class ClassifierModel(Model):
    """A transformer that reads both passages together and has an output for each NLI label.

    Args:
        located: The model's folder, or its name on the hub with a commit.
        role: What error messages call the model, such as "teacher".
        device: The device that the user asked for, or None for the best one.
        label_map: What the model's or the user's own label words mean.
    """

    english_only = False  # It may be multilingual.
    is_explainable = False

    def __init__(
        self, located: ModelLocation, role: str, device: str | None, label_map: LabelMap
    ) -> None:
        self.located, self.name, self.role = located, located.name, role
        self.asked_device, self.label_map = device, label_map
        self.device = best_device(device)
        self.columns, self.numbered_labels, self.training = {}, None, {}
        self.whole_premise_words = None
        self.config = load_pretrained("AutoConfig", self.name, role)
        self.kind = self.config.model_type
        written = [str(label) for _, label in sorted(self.config.id2label.items())]
        outputs = mapped_outputs(written, label_map)
        self.labels = list(LABELS) if len(outputs) == 3 else [ENTAILMENT, NON_ENTAILMENT]
        if sorted(outputs) != sorted(self.labels):
            raise InputError(
                f"The {role} {self.name} has the labels {', '.join(written[:5])}, but needs "
                "entailment, neutral and contradiction, or entailment and non-entailment. Say what "
                "each means with --label-map THEIRS=OURS (the setting data.label_map), or choose "
                "an NLI classifier."
            )
        self.output_order = [outputs.index(label) for label in self.labels]

    @property
    def can_fork(self) -> bool:
        return False

    @property
    def parameters(self) -> int:
        return int(self.transformer.num_parameters())

    def load(self) -> None:
        _ = self.transformer

    @cached_property
    def tokenizer(self) -> Any:
        """The tokenizer, set up to give the inputs that the model was trained with."""
        return load_tokenizer(self.name, self.role, self.config)

    @cached_property
    def transformer(self) -> Any:
        """The torch module, on the model's device."""
        _ = self.tokenizer  # A model that has none is refused before its weights are fetched.
        options: dict[str, Any] = {"dtype": torch.float32, "use_safetensors": True}
        module = load_model("AutoModelForSequenceClassification", self.name, self.role, **options)
        return module.to(self.device).eval()

    def logits(self, pairs: Sequence[TextPair], skip_too_long: bool = False) -> np.ndarray:
        premises, hypotheses = [pair.premise for pair in pairs], [pair.hypothesis for pair in pairs]
        inputs = self.tokenizer(premises, hypotheses, verbose=False, return_attention_mask=True)
        lengths = np.array([len(ids) for ids in inputs["input_ids"]])
        limit = max_input_tokens(self.tokenizer, self.config)
        fits = lengths <= limit
        if not (fits.all() or skip_too_long):
            raise InputError(
                f"{pairs[int(fits.argmin())].place} is longer than the {limit:,} word pieces that "
                f"{self.name} reads. Shorten it, or remove the row."
            )
        logits = np.full((len(pairs), len(self.labels)), np.nan, np.float32)
        readable = np.flatnonzero(fits)
        for batch in self._batches(lengths[readable]):
            rows = readable[batch]
            logits[rows] = self._run({name: [ids[k] for k in rows] for name, ids in inputs.items()})
        return logits

    def split_probabilities(self, arrays: Arrays) -> np.ndarray:
        sides = zip(arrays.premise, arrays.hypothesis, strict=True)
        return self.probabilities(
            [TextPair(arrays.texts[p], arrays.texts[h], "One of its pairs") for p, h in sides]
        )

    def check_explainable(self) -> None:
        raise self._not_explainable()

    def attributions(self, pairs: Sequence[TextPair]) -> Attributions:
        raise self._not_explainable()

    def starting_point(self) -> StartingPoint:
        """To be fine-tuned, a classifier is copied into our own `CrossEncoder` module."""
        if self._classifies_last_position():
            raise InputError(
                f"train.start is {self.name}, a {self.kind} model, which classifies a pair by its "
                "last position and so cannot be fine-tuned here. Choose one like BERT, or use "
                "this one as teacher.model."
            )
        self.load()  # This refuses weights that are not safe, before anything else reads them.
        return StartingPoint(
            settings=CrossEncoderSettings(name="cross-encoder", encoder=self.name),
            relations=None,
            vector_width=None,
            record={"name": public_name(self.name)} | stated_in_card(self.located.folder),
            encoder_layout=None,
            weights_for=self._head_weights,
        )

    def _not_explainable(self) -> InputError:
        return InputError(
            f"{self.name} is a {self.kind} classifier, which compares no triplets and so cannot be "
            "explained. Use `nli predict`, or explain with `--model ready`."
        )

    def _classifies_last_position(self) -> bool:
        """Whether it is a language model like GPT-2 or XLNet, and not an encoder like BERT."""
        from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

        kind = type(self.config)
        return kind in MODEL_FOR_CAUSAL_LM_MAPPING and kind not in MODEL_FOR_MASKED_LM_MAPPING

    def _head_weights(self, cross_encoder: nn.Module) -> dict[str, Tensor]:
        """Return the last two linear layers under the cross-encoder's names, if the shapes fit."""
        (_, hidden), (_, output) = _last_two_linear_layers(self.transformer)
        (hidden_name, new_hidden), (output_name, _) = _last_two_linear_layers(cross_encoder)
        if hidden.weight.shape != new_hidden.weight.shape:
            return {}
        if output.out_features != len(self.labels):
            return {}
        reordered = {
            name: weight.detach()[self.output_order]
            for name, weight in output.named_parameters(output_name)
        }
        return dict(hidden.named_parameters(hidden_name)) | reordered

    @property
    def _can_pad(self) -> bool:
        return self.kind in IGNORES_PADDING and self.tokenizer.pad_token_id is not None

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the indices of each batch. If padding would matter, a batch has one length."""
        budget = GPU_BATCH_TOKENS if self.device.type == "cuda" else CPU_BATCH_TOKENS
        if self._can_pad:
            yield from batches_by_length(lengths, budget)
            return
        # transformers takes only one pair at a time for a decoder that has no padding token.
        max_pairs = 1 if getattr(self.config, "pad_token_id", None) is None else None
        for length in np.unique(lengths)[::-1]:
            rows = np.flatnonzero(lengths == length)
            yield from (
                rows[batch] for batch in batches_by_length(lengths[rows], budget, max_pairs)
            )

    def _run(self, inputs: dict[str, list[list[int]]]) -> np.ndarray:
        if self._can_pad:
            inputs = self.tokenizer.pad(inputs, padding_side="right")
        transformer = self.transformer
        batch = {name: torch.tensor(ids, device=self.device) for name, ids in inputs.items()}
        try:
            with torch.inference_mode():
                return transformer(**batch).logits.cpu().numpy()
        except (AttributeError, IndexError, ValueError) as error:
            raise InputError(
                f"The {self.role} {self.name} cannot read these pairs ({first_line(error)}). Check "
                "that its tokenizer and configuration belong to its weights, or choose another."
            ) from None


def _last_two_linear_layers(module: nn.Module) -> list[tuple[str, nn.Linear]]:
    layers = module.named_modules()
    return [(name, layer) for name, layer in layers if isinstance(layer, nn.Linear)][-2:]
