"""Hugging Face sequence-to-sequence models that translate into English."""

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

# T5's vocabulary can spell Swahili too, but the model makes noise of it. mT5 has no such list.
T5_READS = ("de", "fr", "es")
MOST_UNKNOWN = 0.1  # of a language's tokens
NOTHING = "?"  # stands for an empty translation, so that no pair is lost
LONGEST = 512  # tokens in a sentence


class Translation(NamedTuple):
    text: str
    cut_off: bool  # the model had not finished when it reached its length limit
    lost_characters: bool = False

    @property
    def fault(self) -> str | None:
        faults = {"cut off": self.cut_off, "empty": not self.text}
        faults["lost characters"] = self.lost_characters
        return next(filter(faults.get, faults), None)


class Translator:
    def __init__(self, name: str, beams: int = 1, device: torch.device | None = None) -> None:
        """Loads the tokenizer. The weights wait until there is something to translate."""
        self.name, self.beams, self.device = (
            pinned_name(name, "translator"),
            beams,
            best_device(device),
        )
        self.dtype = torch.bfloat16 if has_bf16(self.device) else torch.float32
        self.config = load_pretrained("AutoConfig", self.name, "translator")
        self.prompted = self.config.model_type in ("t5", "mt5", "umt5")
        if not self.prompted and self.config.model_type not in ("m2m_100", "nllb-moe"):
            raise InputError(
                f"{name} is a {self.config.model_type} model. "
                "Choose an M2M100, NLLB or prompted T5 model as the translator."
            )
        self.tokenizer = load_tokenizer(self.name, "translator", self.config)

    @cached_property
    def model(self) -> Any:
        model = load_model("AutoModelForSeq2SeqLM", self.name, "translator", dtype=self.dtype)
        model.generation_config.max_length = None  # each call has a limit of its own
        return model.to(self.device).eval()

    @cached_property
    def identity(self) -> dict[str, str]:
        """What tells this translator's output from any other's."""
        name, revision = split_revision(self.name)
        revision = revision or fingerprint(local_files(name))
        precision = str(self.dtype).removeprefix("torch.")
        return {"name": name, "revision": revision, "precision": precision}

    def _language_id(self, language: str) -> int | None:
        if hasattr(self.tokenizer, "lang_token_to_id"):  # M2M100
            return self.tokenizer.lang_code_to_id.get(language)
        found = self.tokenizer.convert_tokens_to_ids(LANGUAGES[language][1])
        return None if found == self.tokenizer.unk_token_id else found

    def check(self, language: str, sentences: Sequence[str]) -> None:
        """Refuse a language that the model cannot read, and a sentence too long for it."""
        if self.prompted:
            known = self.config.model_type != "t5" or language in T5_READS
        else:
            known = None not in (self._language_id(language), self._language_id("en"))
        tokens = self.tokenizer(list(sentences), add_special_tokens=False)["input_ids"]
        unknown = sum(ids.count(self.tokenizer.unk_token_id) for ids in tokens)
        if not known or unknown > MOST_UNKNOWN * sum(map(len, tokens)):
            raise InputError(
                f"{self.identity['name']} cannot read {LANGUAGES[language][0]}. "
                "Check the language, or choose a translator such as facebook/m2m100_418M."
            )
        for sentence, ids in zip(sentences, tokens, strict=True):
            if len(ids) > LONGEST:
                raise InputError(
                    f"The sentence {sentence[:40]!r}... has {len(ids)} tokens, and a translator "
                    f"takes {LONGEST}. Divide it, or remove its rows."
                )

    def loses_characters(self, text: str) -> bool:
        """Whether it has any that the model's vocabulary lacks, and so never sees."""
        return self.tokenizer.unk_token_id in self.tokenizer(text, verbose=False)["input_ids"]

    def translate(self, sentences: Sequence[str], language: str) -> list[Translation]:
        name, code = LANGUAGES[language]
        options = {}
        if self.prompted:
            sentences = [f"Translate {name} to English: {sentence}" for sentence in sentences]
        else:
            m2m100 = hasattr(self.tokenizer, "lang_token_to_id")
            self.tokenizer.src_lang = language if m2m100 else code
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
        # The decoder's start token, and the forced language, are not text.
        outputs = generated[:, 1 + len(options) :].tolist()
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        end = self.tokenizer.eos_token_id
        return [
            Translation(x.strip(), end not in ids) for x, ids in zip(texts, outputs, strict=True)
        ]
