"""Translations kept on disk, so that no sentence is translated twice and a kill loses one batch."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from nli.core.batching import by_length
from nli.core.files import fingerprint
from nli.core.progress import progress_bar
from nli.text.translation import translator as translator_module
from nli.text.translation.sentences import split_sentences
from nli.text.translation.translator import Translation, Translator

BATCH = 64  # sentences, or fewer if long
CHARACTERS_IN_A_BATCH = 12_000


def distinct_sentences(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentence for text in texts for sentence in split_sentences(text)))


def translate_texts(
    texts: Iterable[str], language: str, translator: Translator, folder: Path | None = None
) -> dict[str, Translation]:
    """Each text's translation, made of its sentences'. With no `folder`, nothing is kept."""
    texts = list(dict.fromkeys(texts))
    store = ":memory:"
    if folder:
        key = fingerprint(translator.identity, translator.beams, Path(translator_module.__file__))
        folder.mkdir(parents=True, exist_ok=True)
        store = str(folder / f"{key}-{language}.sqlite")
    with closing(sqlite3.connect(store, timeout=600)) as memory:
        memory.execute("CREATE TABLE IF NOT EXISTS done (source PRIMARY KEY, english, cut_off)")

        def read() -> dict[str, Translation]:
            rows = memory.execute("SELECT * FROM done")
            return {source: Translation(english, bool(cut)) for source, english, cut in rows}

        known = read()
        missing = [sentence for sentence in distinct_sentences(texts) if sentence not in known]
        with progress_bar(f"Translating {language}", total=len(missing), unit=" sentences") as bar:
            for group in by_length(np.array([*map(len, missing)]), CHARACTERS_IN_A_BATCH, BATCH):
                batch = [missing[k] for k in group]
                found = translator.translate(batch, language)
                rows = [(source, *each[:2]) for source, each in zip(batch, found, strict=True)]
                memory.executemany("INSERT OR IGNORE INTO done VALUES (?, ?, ?)", rows)
                memory.commit()
                bar.update(len(batch))
        if folder:
            print(f"Translated {len(missing)} sentences from {language}.")
        known = read()

    def joined(text: str) -> Translation:
        parts = [known[sentence] for sentence in split_sentences(text)]
        english = " ".join(part.text for part in parts).strip()
        return Translation(
            english, any(part.cut_off for part in parts), translator.loses_characters(text)
        )

    return {text: joined(text) for text in texts}
