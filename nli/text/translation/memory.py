"""Translating texts sentence by sentence, with a cache of translations on disk.

Such a cache is known as a translation memory, which is what "memory" means in the names here. With
the cache, no sentence is translated twice, and a killed run loses at most one batch.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from nli.core.batching import batches_by_length
from nli.core.files import fingerprint
from nli.core.keyed_store import KeyedStore
from nli.core.progress import progress_bar, say
from nli.text.translation.sentences import split_sentences
from nli.text.translation.translator import Translation, Translator

SENTENCES_PER_BATCH = 64
CHARACTERS_PER_BATCH = 12_000  # This limit makes batches of long sentences smaller.
# A cache file's name depends on one of these versions. A new file gets the first version, and an
# existing file of either version is reused. If a change to `Translator` alters its translations,
# replace both with one new string, so that every sentence is translated again.
MEMORY_VERSIONS = (
    "9cde1ebd216aca8846e033dd8d3a2cc730cdb6675b1198f826c9a4736cada9e7",
    "c734681ee17a72b206ab0941f7efda88a48b7de81b221e07e283db7f5fca45fd",
)


def distinct_sentences(texts: Iterable[str]) -> list[str]:
    """Return each sentence of `texts` once, in order of first appearance."""
    return list(dict.fromkeys(sentence for text in texts for sentence in split_sentences(text)))


def translate_texts(
    texts: Iterable[str], language: str, translator: Translator, folder: Path | None = None
) -> dict[str, Translation]:
    """Return the English translation of each text, joined from those of its sentences.

    Args:
        texts: The texts to translate. They may repeat.
        language: The two-letter code of their language.
        translator: The model that translates.
        folder: The folder in which translations are cached. If it is None, nothing is stored.
    """
    texts = list(dict.fromkeys(texts))
    sentences = distinct_sentences(texts)
    if folder is None:
        translated: dict[str, Translation] = {}
        for batch in _translate_in_batches(sentences, language, translator):
            translated |= batch
    else:
        translated = _translate_with_memory(sentences, language, translator, folder)

    def join_sentences(text: str) -> Translation:
        parts = [translated[sentence] for sentence in split_sentences(text)]
        return Translation(
            text=" ".join(part.text for part in parts).strip(),
            cut_off=any(part.cut_off for part in parts),
            lost_characters=translator.loses_characters(text),
        )

    return {text: join_sentences(text) for text in texts}


def _translate_with_memory(
    sentences: Sequence[str], language: str, translator: Translator, folder: Path
) -> dict[str, Translation]:
    """Translate and store the sentences that the cache lacks, and return the whole cache."""
    path = _memory_path(folder, language, translator)
    memory = KeyedStore(path, "done", ["source"], ["english", "cut_off"])
    stored = memory.read_all()
    missing = [sentence for sentence in sentences if (sentence,) not in stored]
    for batch in _translate_in_batches(missing, language, translator):
        memory.add({(source,): (result.text, result.cut_off) for source, result in batch.items()})
    say(f"Translated {len(missing)} sentences from {language}.")
    # If another process stored a sentence first, reading again gives its translation here too.
    return {
        source: Translation(english, bool(cut_off))
        for (source,), (english, cut_off) in memory.read_all().items()
    }


def _memory_path(folder: Path, language: str, translator: Translator) -> Path:
    """Return the cache file of this translator and language, preferring one that exists."""
    keys = [
        fingerprint(translator.identity, translator.beams, version) for version in MEMORY_VERSIONS
    ]
    paths = [folder / f"{key}-{language}.sqlite" for key in keys]
    return next(filter(Path.exists, paths), paths[0])


def _translate_in_batches(
    sentences: Sequence[str], language: str, translator: Translator
) -> Iterator[dict[str, Translation]]:
    """Yield the translations of one batch at a time, by source sentence, and show progress."""
    lengths = np.array([len(sentence) for sentence in sentences])
    with progress_bar(f"Translating {language}", total=len(sentences), unit=" sentences") as bar:
        for indices in batches_by_length(lengths, CHARACTERS_PER_BATCH, SENTENCES_PER_BATCH):
            batch = [sentences[index] for index in indices]
            yield dict(zip(batch, translator.translate(batch, language), strict=True))
            bar.update(len(batch))
