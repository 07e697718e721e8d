"""Translating XNLI's pairs into English for evaluation, and scoring the translations.

XNLI has two parts, dev and test. Its pairs were written in English and translated by people into
14 other languages, so the original English is the reference for a translation back into English.
XNLI also comes with machine translations into English, which `xnli.translator=official` selects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.corpus.cleaning import clean_text
from nli.corpus.columns import PASSAGE_FIELDS
from nli.corpus.pairs import build_split
from nli.corpus.records import Record
from nli.corpus.settings import XnliSettings
from nli.corpus.xnli import XNLI_SPLITS, read_languages, sample_ids, select_records
from nli.text.translation.memory import distinct_sentences, translate_texts
from nli.text.translation.translator import EMPTY_PLACEHOLDER, Translation, Translator

# A translation counts as short if it has less than this fraction of its reference's characters.
SHORT_FRACTION = 0.4


@dataclass(frozen=True)
class XnliSubset:
    """One part of XNLI in one language. Every list has the same pairs in the same order.

    Attributes:
        language: The language's two-letter code.
        rows: The pairs in that language.
        english: The original English pairs.
        official: XNLI's machine translation of `rows`, or None if it is not to be used.
    """

    language: str
    rows: list[Record]
    english: list[Record]
    official: list[Record] | None


def translate_xnli(
    settings: XnliSettings, files: dict[str, Path], seed: int, work: Path
) -> tuple[dict[str, pa.Table], dict[str, Any]]:
    """Return XNLI's pairs in English for each chosen language, and the translations' metrics.

    Args:
        settings: The `xnli` section of params.yaml, which names the languages and the translator.
        files: XNLI's files, as `nli.corpus.xnli.xnli_files` returns them.
        seed: The seed for sampling pairs, if `settings.limit` is set.
        work: The folder in which translations are cached.

    Returns:
        The tables of pairs, and the metrics. Both are keyed by `xnli_<part>_<language>`. If a
        model translated, the metrics also identify it under the key `translator`.
    """
    subsets = {
        f"xnli_{part}_{subset.language}": subset
        for part in XNLI_SPLITS
        for subset in _read_subsets(settings, files, part, seed)
    }
    metrics: dict[str, Any] = {}
    if settings.foreign and settings.translator != "official":
        translator = Translator(settings.translator, settings.beams)
        for subset in subsets.values():  # Check every language before the slow work begins.
            if subset.language != "en":
                translator.check(subset.language, distinct_sentences(_texts(subset.rows)))
        metrics["translator"] = translator.identity

    splits = {}
    for name, subset in subsets.items():
        sources = _texts(subset.rows)
        if subset.language == "en" or subset.official:
            english_texts = _texts(subset.official or subset.rows)
            translations = [Translation(text, cut_off=False) for text in english_texts]
        else:
            by_source = translate_texts(sources, subset.language, translator, work)
            translations = [by_source[source] for source in sources]
        splits[name] = build_split(_with_translations(subset.rows, translations), name).pairs
        metrics[name] = {"pairs": len(splits[name])}
        if subset.language != "en":
            metrics[name] |= quality(sources, translations, _texts(subset.english))
    return splits, metrics


def _read_subsets(
    settings: XnliSettings, files: dict[str, Path], part: str, seed: int
) -> list[XnliSubset]:
    """Read the same sample of one part's pairs in each of the chosen languages."""
    rows_by_language = read_languages(files[part], part, ["en", *settings.foreign])
    pair_ids = sample_ids(rows_by_language["en"], settings.limit, seed)
    official = {}
    if path := files.get(f"{part}.en"):
        for language, translated in read_languages(path, f"{part}.en", settings.foreign).items():
            official[language] = select_records(
                translated, pair_ids, f"{path} ({part}, {language})"
            )
    english = select_records(rows_by_language["en"], pair_ids, "")
    subsets = []
    for language in dict.fromkeys(settings.languages):
        location = f"{files[part]} ({part}, {language})"
        rows = select_records(rows_by_language[language], pair_ids, location)
        build_split(rows, location)  # This refuses a bad row before anything is translated.
        subsets.append(XnliSubset(language, rows, english, official.get(language)))
    return subsets


def _texts(rows: list[Record]) -> list[str]:
    """Return the cleaned premise and then the hypothesis of each row, in one flat list."""
    values = (row.fields[side] for row in rows for side in PASSAGE_FIELDS)
    return ["" if value is None else clean_text(str(value)) for value in values]


def _with_translations(rows: list[Record], translations: list[Translation]) -> list[Record]:
    """Return the rows with their texts replaced by translations, given in the order of `_texts`."""
    texts = (translation.text or EMPTY_PLACEHOLDER for translation in translations)
    return [
        row._replace(fields=row.fields | {side: next(texts) for side in PASSAGE_FIELDS})
        for row in rows
    ]


def quality(
    sources: Sequence[str], translations: Sequence[Translation], references: Sequence[str]
) -> dict[str, float]:
    """Score translations. Each distinct source text counts once, however many pairs have it.

    Args:
        sources: The texts that were translated.
        translations: The translation of each source.
        references: The correct English for each source.

    Returns:
        The number of distinct `texts`; how many of their translations are `empty`, were `cut_off`,
        have `lost_characters` or are `short`; and `chrf`, the character n-gram F-score out of 100.
    """
    from sacrebleu.metrics import CHRF

    translation_of = dict(zip(sources, translations, strict=True))
    reference_of = dict(zip(sources, references, strict=True))
    texts = [translation.text for translation in translation_of.values()]
    reference_texts = list(reference_of.values())
    return {
        "texts": len(texts),
        "empty": texts.count(""),
        "cut_off": sum(result.cut_off for result in translation_of.values()),
        "lost_characters": sum(result.lost_characters for result in translation_of.values()),
        "short": sum(
            0 < len(text) < SHORT_FRACTION * len(reference)
            for text, reference in zip(texts, reference_texts, strict=True)
        ),
        "chrf": CHRF().corpus_score(texts, [reference_texts]).score,
    }
