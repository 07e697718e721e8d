"""A Hugging Face encoder as the source of word vectors.

Text beyond the encoder's length is read in overlapping windows: each of the premise's with each of
the hypothesis's. Shape letters: N words, P word pieces, W the encoder's width.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.batching import by_length
from nli.core.hub.download import pinned_name
from nli.core.hub.inputs import correct_tokenizer, longest_input, was_corrected
from nli.core.hub.loading import load_model, load_pretrained, load_tokenizer
from nli.errors import InputError
from nli.nn.batch import Batch
from nli.nn.packed import Dropout, group_sum
from nli.text.spans import TokenizedText, word_spans

TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
LONGEST = 2048  # pieces in a window, which bounds attention's memory
PIECES_AT_ONCE = {"cpu": 768, "cuda": 16_384}  # padding included


class Reading(NamedTuple):
    """The pieces of all windows, end to end."""

    states: Tensor  # [P, W]
    text: np.ndarray  # [P] an index into the first texts and then the second, or -1 for a marker
    span: np.ndarray  # [P, 2] characters of that text
    window_start: np.ndarray  # [windows] its first piece
    window_text: np.ndarray  # [windows] an index into the first texts


class Encoder(nn.Module):
    def __init__(self, tokenizer: Any, transformer: Any, frozen: bool) -> None:
        super().__init__()
        self.tokenizer, self.transformer, self.frozen = tokenizer, transformer, frozen
        self.width = transformer.config.hidden_size
        self.longest = min(longest_input(tokenizer, transformer.config), LONGEST)
        transformer.pooler = None  # nothing here reads it
        transformer.requires_grad_(not frozen)
        transformer.get_input_embeddings().requires_grad_(False)  # as static vectors are
        for layer in list(transformer.modules()):
            for name, child in layer.named_children():
                if type(child) is nn.Dropout:
                    setattr(layer, name, Dropout(child.p))

    def train(self, mode: bool = True) -> "Encoder":
        return super().train(mode and not self.frozen)

    def save_layout(self, folder: Path) -> None:
        """All that `load_encoder` needs but the weights, which are saved with the model's."""
        self.tokenizer.save_pretrained(folder)
        self.transformer.config.save_pretrained(folder)

    def words(self, batch: Batch, together: bool) -> Tensor:
        """[N, W] for premises, then hypotheses: the mean of the pieces that overlap each word."""
        premises, hypotheses = (side.texts for side in batch.sides)
        texts = [*premises, *hypotheses]
        reading = self.read(premises, hypotheses) if together else self.read(texts)
        piece, word = _overlaps(reading, texts)
        premise_words = sum(len(text.words) for text in premises)
        surplus = len(batch.premise.vectors) - premise_words  # the filler's, which have no text
        word = np.where(word < premise_words, word, word + surplus)
        return mean_states(reading.states, piece, word, sum(batch.sizes[:2]))

    def read(
        self, first: Sequence[TokenizedText], second: Sequence[TokenizedText] | None = None
    ) -> Reading:
        found = self.tokenizer(
            [each.text for each in first],
            [each.text for each in second] if second else None,
            max_length=self.longest,
            stride=self.longest // 8,
            truncation=True,
            return_overflowing_tokens=True,
            split_special_tokens=True,  # a user's "[SEP]" is text
        )
        lengths = np.array([len(window) for window in found.encodings])
        groups = list(by_length(lengths, PIECES_AT_ONCE[self.transformer.device.type]))
        order = np.concatenate(groups)
        windows = [found.encodings[k] for k in order]
        source = np.array(found["overflow_to_sample_mapping"])[order]
        side = np.array([-1 if k is None else k for each in windows for k in each.sequence_ids])
        return Reading(
            states=torch.cat([self._states(found, group, lengths[group]) for group in groups]),
            text=np.where(side < 0, -1, source.repeat(lengths[order]) + side * len(first)),
            span=np.array([span for each in windows for span in each.offsets]),
            window_start=lengths[order].cumsum() - lengths[order],
            window_text=source,
        )

    def _states(self, found: Any, group: np.ndarray, lengths: np.ndarray) -> Tensor:
        real, device = np.arange(lengths.max()) < lengths[:, None], self.transformer.device
        inputs = {}
        for name in self.tokenizer.model_input_names:
            padded = np.full(real.shape, self.tokenizer.pad_token_id if name == "input_ids" else 0)
            padded[real] = np.concatenate([found[name][k] for k in group])
            inputs[name] = torch.tensor(padded, device=device)
        states = self.transformer(**inputs).last_hidden_state.flatten(0, 1)
        return states.index_select(0, torch.tensor(np.flatnonzero(real), device=device))


def load_encoder(source: str, frozen: bool, layout: Path | None = None) -> Encoder:
    """The pretrained `source`, or with `layout` an encoder of that shape with random weights."""
    from transformers import AutoModel

    name = str(layout or pinned_name(source, "encoder"))
    if layout and not all((layout / file).is_file() for file in TOKENIZER_FILES):
        raise OSError(f"its encoder needs {' and '.join(TOKENIZER_FILES)}")
    config = load_pretrained("AutoConfig", name, "encoder")
    if layout:
        tokenizer = _stored_tokenizer(layout, config)
    else:
        tokenizer = load_tokenizer(name, "encoder", config)
    if config.is_encoder_decoder or tokenizer.pad_token_id is None or not tokenizer.is_fast:
        raise InputError(
            f"The encoder {source} cannot be loaded: it is not an encoder like BERT, with a "
            "padding token and a fast tokenizer. Name another in model.encoder."
        )
    # On passages this short, a CPU's fused attention takes as long as all the rest.
    options: dict[str, Any] = {"dtype": torch.float32, "attn_implementation": "eager"}
    if layout:
        transformer = AutoModel.from_config(config, trust_remote_code=False, **options)
    else:
        transformer = load_model("AutoModel", name, "encoder", unused=["pooler"], **options)
    return Encoder(tokenizer, transformer, frozen)


def _stored_tokenizer(layout: Path, config: Any) -> Any:
    """The tokenizer as it was in training. Release 0.3.0 and earlier did not correct theirs."""
    tokenizer = load_pretrained("AutoTokenizer", str(layout), "encoder")
    if was_corrected(tokenizer):
        correct_tokenizer(tokenizer, config)
    return tokenizer


def encoder_of(model: nn.Module) -> Encoder | None:
    return next((layer for layer in model.modules() if isinstance(layer, Encoder)), None)


def mean_states(states: Tensor, piece: np.ndarray, group: np.ndarray, groups: int) -> Tensor:
    """The mean of each group's pieces, or 0 if it has none."""
    share = 1 / np.bincount(group, minlength=groups).clip(min=1)
    chosen = states.index_select(0, torch.tensor(piece, device=states.device))
    total = group_sum(chosen, torch.tensor(group, device=states.device), groups)
    return total * total.new_tensor(share[:, None])


def _overlaps(reading: Reading, texts: Sequence[TokenizedText]) -> tuple[np.ndarray, np.ndarray]:
    """Every piece and word that share a character. Words count through all of `texts`."""
    origin = np.cumsum([0, *(len(each.text) + 1 for each in texts)])
    words = np.array([span for each in texts for span in word_spans(each)], int).reshape(-1, 2)
    words += origin[:-1].repeat([len(each.words) for each in texts])[:, None]
    piece = np.flatnonzero(reading.text >= 0)
    start, end = (reading.span[piece] + origin[reading.text[piece], None]).T
    first = np.searchsorted(words[:, 1], start, "right")
    count = (np.searchsorted(words[:, 0], end) - first).clip(min=0)
    within = np.arange(count.sum()) - (count.cumsum() - count).repeat(count)
    return piece.repeat(count), first.repeat(count) + within
