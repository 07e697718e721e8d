"""A pretrained Hugging Face encoder, such as BERT, as a source of contextual word vectors.

The encoder's tokenizer divides text into subword tokens, while the models here work on the words
that the dependency parser found. A word's vector is the mean of the tokens that overlap it.

Text that is longer than the encoder's limit is read in overlapping windows. When a premise and a
hypothesis are read together, each window of the premise is paired with each of the hypothesis.

Shape letters: N words, T subword tokens, W the encoder's hidden width.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.batching import batches_by_length
from nli.core.hub.download import pinned_name
from nli.core.hub.inputs import correct_tokenizer, max_input_tokens, was_corrected
from nli.core.hub.loading import load_model, load_pretrained, load_tokenizer
from nli.errors import InputError
from nli.nn.batch import Batch
from nli.nn.packed import Dropout, group_sum
from nli.text.spans import TokenizedText, word_spans

TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
MAX_WINDOW_TOKENS = 2048  # this bounds the memory that self-attention needs
TOKENS_PER_BATCH = {"cpu": 768, "cuda": 16_384}  # in one call of the transformer, with padding


class TokenStates(NamedTuple):
    """The encoder's output for the subword tokens of all windows, end to end with no padding.

    Attributes:
        states: [T, W] The last hidden state of each token.
        text: [T] The index of the text that each token comes from. `Encoder.read` takes two lists
            of texts, `first` and `second`, and the index is into `[*first, *second]`. It is -1 for
            a special token such as [CLS].
        span: [T, 2] Each token's start and end, as character offsets in that text.
        window_start: [windows] The index of each window's first token.
        window_text_index: [windows] The index in `first` of the text that each window comes from.
    """

    states: Tensor
    text: np.ndarray
    span: np.ndarray
    window_start: np.ndarray
    window_text_index: np.ndarray


class Encoder(nn.Module):
    """A pretrained transformer together with its tokenizer. `load_encoder` creates one.

    Args:
        tokenizer: A Hugging Face fast tokenizer.
        transformer: A Hugging Face base model, with no task head.
        frozen: Whether to keep all the transformer's weights fixed, and its dropout off. The token
            embeddings stay fixed in either case, as static word vectors do.

    Attributes:
        width: The width of the transformer's hidden states.
        max_tokens: The largest number of tokens in one window.
    """

    def __init__(self, tokenizer: Any, transformer: Any, frozen: bool) -> None:
        super().__init__()
        self.tokenizer, self.transformer, self.frozen = tokenizer, transformer, frozen
        self.width = transformer.config.hidden_size
        self.max_tokens = min(max_input_tokens(tokenizer, transformer.config), MAX_WINDOW_TOKENS)
        transformer.pooler = None  # no model here uses the pooled output
        transformer.requires_grad_(not frozen)
        transformer.get_input_embeddings().requires_grad_(False)
        # Replace PyTorch's dropout with ours, which is faster on a CPU.
        for layer in list(transformer.modules()):
            for name, child in layer.named_children():
                if type(child) is nn.Dropout:
                    setattr(layer, name, Dropout(child.p))

    def train(self, mode: bool = True) -> "Encoder":
        """Set the training `mode`, except that a frozen encoder stays in evaluation mode."""
        return super().train(mode and not self.frozen)

    def save_layout(self, folder: Path) -> None:
        """Save the encoder's layout, which means its tokenizer and configuration, in `folder`.

        `load_encoder` rebuilds the encoder from that folder. The encoder's weights are not saved
        here, because they are saved together with the rest of the model.
        """
        self.tokenizer.save_pretrained(folder)
        self.transformer.config.save_pretrained(folder)

    def words(self, batch: Batch, together: bool) -> Tensor:
        """Return [N, W] vectors for the premises' words and then the hypotheses' words.

        Args:
            batch: The pairs, with their texts.
            together: Whether to read each premise and its hypothesis as one sequence. Otherwise
                each passage is read alone.
        """
        premises, hypotheses = (side.texts for side in batch.sides)
        texts = [*premises, *hypotheses]
        tokens = self.read(premises, hypotheses) if together else self.read(texts)
        token, word = _token_word_overlaps(tokens, texts)
        # Each side of a batch ends with its own padding (see `nli.nn.batch`), so the rows to return
        # are: premise words, padding, hypothesis words, padding. `word` counts only real words, so
        # add the size of the premises' padding to the indices of the hypotheses' words.
        premise_words = sum(len(text.words) for text in premises)
        padding = len(batch.premise.vectors) - premise_words
        word = np.where(word < premise_words, word, word + padding)
        return mean_states(tokens.states, token, word, batch.word_count)

    def read(
        self, first: Sequence[TokenizedText], second: Sequence[TokenizedText] | None = None
    ) -> TokenStates:
        """Run the transformer over some texts, and return the state of every subword token.

        Args:
            first: The texts to read, such as the premises.
            second: If given, one more text for each of `first`, such as its hypothesis. The two
                texts are read as one sequence.
        """
        encoded = self.tokenizer(
            [passage.text for passage in first],
            [passage.text for passage in second] if second else None,
            max_length=self.max_tokens,
            stride=self.max_tokens // 8,  # the overlap between neighbouring windows
            truncation=True,
            return_overflowing_tokens=True,
            split_special_tokens=True,  # a "[SEP]" that a user types is ordinary text
        )
        # Windows of similar length go through the transformer together, to save padding.
        lengths = np.array([len(window) for window in encoded.encodings])
        groups = list(batches_by_length(lengths, TOKENS_PER_BATCH[self.transformer.device.type]))
        order = np.concatenate(groups)
        windows = [encoded.encodings[k] for k in order]
        text_index = np.array(encoded["overflow_to_sample_mapping"])[order]
        # For each token: 0 if it is from `first`, 1 if it is from `second`, -1 if it is special.
        side = np.array([-1 if k is None else k for window in windows for k in window.sequence_ids])
        return TokenStates(
            states=torch.cat([self._states(encoded, group, lengths[group]) for group in groups]),
            text=np.where(side < 0, -1, text_index.repeat(lengths[order]) + side * len(first)),
            span=np.array([span for window in windows for span in window.offsets]),
            window_start=lengths[order].cumsum() - lengths[order],
            window_text_index=text_index,
        )

    def _states(self, encoded: Any, windows: np.ndarray, lengths: np.ndarray) -> Tensor:
        """Run some `windows` of `encoded` as one padded batch, and return its unpadded states."""
        device = self.transformer.device
        is_token = np.arange(lengths.max()) < lengths[:, None]
        inputs = {}
        for name in self.tokenizer.model_input_names:
            padding = self.tokenizer.pad_token_id if name == "input_ids" else 0
            padded = np.full(is_token.shape, padding)
            padded[is_token] = np.concatenate([encoded[name][k] for k in windows])
            inputs[name] = torch.tensor(padded, device=device)
        states = self.transformer(**inputs).last_hidden_state.flatten(0, 1)
        return states.index_select(0, torch.tensor(np.flatnonzero(is_token), device=device))


def load_encoder(source: str, frozen: bool, saved_folder: Path | None = None) -> Encoder:
    """Load a pretrained encoder, or rebuild the one that a saved model holds.

    Args:
        source: The encoder's name on the Hugging Face hub, or its folder.
        frozen: Whether to keep its weights fixed in training.
        saved_folder: A folder that `Encoder.save_layout` wrote. If it is given, the encoder is
            built from that folder with random weights, and the caller loads the saved weights.

    Raises:
        InputError: The source cannot be loaded, or is not a BERT-like encoder.
        OSError: The tokenizer's files are missing from `saved_folder`.
    """
    from transformers import AutoModel

    name = str(saved_folder or pinned_name(source, "encoder"))
    if saved_folder and not all((saved_folder / file).is_file() for file in TOKENIZER_FILES):
        # This is only the end of an error message. The caller adds which model folder is damaged.
        raise OSError(f"its encoder needs the files {' and '.join(TOKENIZER_FILES)}")
    config = load_pretrained("AutoConfig", name, "encoder")
    if saved_folder:
        tokenizer = _stored_tokenizer(saved_folder, config)
    else:
        tokenizer = load_tokenizer(name, "encoder", config)
    if config.is_encoder_decoder or tokenizer.pad_token_id is None or not tokenizer.is_fast:
        raise InputError(
            f"The encoder {source} cannot be loaded: it is not an encoder like BERT, with a "
            "padding token and a fast tokenizer. Set model.encoder to a model that is."
        )
    # Use plain attention. On passages this short, the CPU's fused attention kernel takes as long
    # as the whole rest of the transformer.
    options: dict[str, Any] = {"dtype": torch.float32, "attn_implementation": "eager"}
    if saved_folder:
        transformer = AutoModel.from_config(config, trust_remote_code=False, **options)
    else:
        transformer = load_model("AutoModel", name, "encoder", unused=["pooler"], **options)
    return Encoder(tokenizer, transformer, frozen)


def _stored_tokenizer(saved_folder: Path, config: Any) -> Any:
    """Load a saved model's tokenizer so that it behaves as it did in training.

    Models from release 0.3.0 and earlier were trained without the fixes that `correct_tokenizer`
    makes, so the fixes are applied only to a tokenizer that had them when it was saved.
    """
    tokenizer = load_pretrained("AutoTokenizer", str(saved_folder), "encoder")
    if was_corrected(tokenizer):
        correct_tokenizer(tokenizer, config)
    return tokenizer


def encoder_of(model: nn.Module) -> Encoder | None:
    """Return the pretrained encoder inside `model`, or None if it has none."""
    return next((layer for layer in model.modules() if isinstance(layer, Encoder)), None)


def mean_states(states: Tensor, token: np.ndarray, group: np.ndarray, groups: int) -> Tensor:
    """Return the mean state of each group of tokens, as [groups, W]. An empty group gives zeros.

    Args:
        states: [T, W] The state of each token.
        token: Indices into `states`. A token that is in several groups is listed once for each.
        group: The group that each entry of `token` belongs to.
        groups: The number of groups.
    """
    inverse_count = 1 / np.bincount(group, minlength=groups).clip(min=1)
    selected = states.index_select(0, torch.tensor(token, device=states.device))
    total = group_sum(selected, torch.tensor(group, device=states.device), groups)
    return total * total.new_tensor(inverse_count[:, None])


def _token_word_overlaps(
    tokens: TokenStates, texts: Sequence[TokenizedText]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices (token, word) of every token and word that share a character.

    The words are numbered consecutively through all of `texts`.
    """
    # Give every span its offsets in one long string of all texts, so that one search serves all.
    text_start = np.cumsum([0, *(len(passage.text) + 1 for passage in texts)])
    spans = np.array([span for text in texts for span in word_spans(text)], int).reshape(-1, 2)
    spans += text_start[:-1].repeat([len(text.words) for text in texts])[:, None]
    word_start, word_end = spans.T
    token = np.flatnonzero(tokens.text >= 0)
    token_start, token_end = (tokens.span[token] + text_start[tokens.text[token], None]).T

    # Each token overlaps `count` consecutive words, starting at `first_word`.
    first_word = np.searchsorted(word_end, token_start, "right")
    count = (np.searchsorted(word_start, token_end) - first_word).clip(min=0)
    words_after_first = np.arange(count.sum()) - (count.cumsum() - count).repeat(count)
    return token.repeat(count), first_word.repeat(count) + words_after_first
