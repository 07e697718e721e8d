"""Translating sentences into English with a Hugging Face sequence-to-sequence model.

M2M100 and NLLB models are told the two languages by special tokens, and T5 models by a prompt.
`memory.py` caches translations on disk. If a change here alters translations, change its
`MEMORY_VERSIONS` too, so that the cached ones are not reused.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch

from nli.core.device import best_device, has_bf16
from nli.core.files import fingerprint
from nli.core.hub.download import local_files, pinned_name, split_revision
from nli.core.hub.loading import load_model, load_pretrained, load_tokenizer
from nli.corpus.records import LANGUAGES
from nli.errors import InputError

# The languages that T5 can translate. Its vocabulary covers Swahili too, but its output for
# Swahili is nonsense. The multilingual mT5 is not limited to a list.
T5_LANGUAGES = ("de", "fr", "es")
# A model is refused if its vocabulary lacks more than this fraction of the input's tokens.
MAX_UNKNOWN_FRACTION = 0.1
EMPTY_PLACEHOLDER = "?"  # This replaces an empty translation, so that its pair is not lost.
MAX_SENTENCE_TOKENS = 512


class Translation(NamedTuple):
    """A text's English translation, with signs that it may be incomplete.

    Attributes:
        text: The translation, which may be empty.
        cut_off: Whether the model reached its length limit before it had finished.
        lost_characters: Whether the source has characters that the model's vocabulary lacks.
    """

    text: str
    cut_off: bool
    lost_characters: bool = False

    @property
    def fault(self) -> str | None:
        """The name of the first problem that this translation has, or None if it has none."""
        if self.cut_off:
            return "cut off"
        if not self.text:
            return "empty"
        if self.lost_characters:
            return "lost characters"
        return None


class Translator:
    """A translation model. Its weights are not loaded until there is something to translate.

    Args:
        name: The folder or hub name of an M2M100, NLLB or T5 model.
        beams: The width of the beam search. 1 means greedy decoding.
        device: The device to run on. The default is a GPU if there is one.
    """

    def __init__(self, name: str, beams: int = 1, device: torch.device | None = None) -> None:
        self.name = pinned_name(name, "translator")
        self.beams = beams
        self.device = best_device(device)
        self.dtype = torch.bfloat16 if has_bf16(self.device) else torch.float32
        self.config = load_pretrained("AutoConfig", self.name, "translator")
        self.prompted = self.config.model_type in ("t5", "mt5", "umt5")
        if not self.prompted and self.config.model_type not in ("m2m_100", "nllb-moe"):
            raise InputError(
                f"{name} is a {self.config.model_type} model. "
                "Choose an M2M100 or NLLB model as the translator, or a T5 model that can follow "
                "a prompt such as 'Translate German to English'."
            )
        self.tokenizer = load_tokenizer(self.name, "translator", self.config)

    @cached_property
    def model(self) -> Any:
        """The transformers model, which is loaded on first use."""
        model = load_model("AutoModelForSeq2SeqLM", self.name, "translator", dtype=self.dtype)
        model.generation_config.max_length = None  # `translate` sets a limit for each batch.
        return model.to(self.device).eval()

    @cached_property
    def identity(self) -> dict[str, str]:
        """The model's name, revision and precision. A folder's revision is a hash of its files."""
        name, revision = split_revision(self.name)
        revision = revision or fingerprint(local_files(name))
        precision = str(self.dtype).removeprefix("torch.")
        return {"name": name, "revision": revision, "precision": precision}

    @property
    def _has_m2m100_tokenizer(self) -> bool:
        """Whether the tokenizer takes two-letter codes, as opposed to NLLB's like "deu_Latn"."""
        return hasattr(self.tokenizer, "lang_token_to_id")

    def _language_id(self, language: str) -> int | None:
        """Return the id of the special token for a language, or None if the model has none."""
        if self._has_m2m100_tokenizer:
            return self.tokenizer.lang_code_to_id.get(language)
        _, nllb_code = LANGUAGES[language]
        token_id = self.tokenizer.convert_tokens_to_ids(nllb_code)
        return None if token_id == self.tokenizer.unk_token_id else token_id

    def check(self, language: str, sentences: Sequence[str]) -> None:
        """Raise `InputError` if the model cannot read `language`, or a sentence is too long."""
        if self.prompted:
            supported = self.config.model_type != "t5" or language in T5_LANGUAGES
        else:
            supported = None not in (self._language_id(language), self._language_id("en"))
        tokens = self.tokenizer(list(sentences), add_special_tokens=False)["input_ids"]
        unknown_count = sum(ids.count(self.tokenizer.unk_token_id) for ids in tokens)
        if not supported or unknown_count > MAX_UNKNOWN_FRACTION * sum(map(len, tokens)):
            raise InputError(
                f"{self.identity['name']} cannot read {LANGUAGES[language][0]}. "
                "Check the language, or choose a translator such as facebook/m2m100_418M."
            )
        for sentence, ids in zip(sentences, tokens, strict=True):
            if len(ids) > MAX_SENTENCE_TOKENS:
                raise InputError(
                    f"The sentence {sentence[:40]!r}... has {len(ids)} tokens, and a translator "
                    f"takes {MAX_SENTENCE_TOKENS} at most. Split it into shorter sentences, "
                    "or remove the rows that contain it."
                )

    def loses_characters(self, text: str) -> bool:
        """Return whether `text` has characters that are missing from the model's vocabulary."""
        return self.tokenizer.unk_token_id in self.tokenizer(text, verbose=False)["input_ids"]

    def translate(self, sentences: Sequence[str], language: str) -> list[Translation]:
        """Translate `sentences` in one batch, from the language with the code `language`."""
        name, nllb_code = LANGUAGES[language]
        options = {}
        if self.prompted:
            sentences = [f"Translate {name} to English: {sentence}" for sentence in sentences]
        else:
            self.tokenizer.src_lang = language if self._has_m2m100_tokenizer else nllb_code
            options["forced_bos_token_id"] = self._language_id("en")
        inputs = self.tokenizer(
            list(sentences),
            padding=True,
            padding_side="right",
            pad_to_multiple_of=8,
            return_tensors="pt",
        ).to(self.device)
        generated = self.model.generate(
            **inputs,
            **options,
            do_sample=False,
            num_beams=self.beams,
            forced_eos_token_id=None,
            max_new_tokens=int(1.5 * inputs["input_ids"].shape[1]) + 8,
        )
        # Skip the decoder's start token, and the token for English if one was forced.
        prefix_length = 1 if self.prompted else 2
        outputs = generated[:, prefix_length:].tolist()
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return [
            Translation(text.strip(), cut_off=self.tokenizer.eos_token_id not in ids)
            for text, ids in zip(texts, outputs, strict=True)
        ]
