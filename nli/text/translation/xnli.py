"""XNLI's pairs in English, and how good their translations are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.corpus.columns import SIDES
from nli.corpus.pairs import build_split, clean_text
from nli.corpus.records import Record
from nli.corpus.settings import XnliSettings
from nli.corpus.xnli import PARTS, read_languages, sample_ids, select
from nli.text.translation.memory import distinct_sentences, translate_texts
from nli.text.translation.translator import NOTHING, Translation, Translator

SHORT = 0.4  # of the length of XNLI's own English


@dataclass(frozen=True)
class Task:
    """One part of XNLI in one language. Every list has the same pairs in the same order."""

    language: str
    rows: list[Record]
    english: list[Record]
    official: list[Record] | None


def translate_xnli(
    settings: XnliSettings, files: dict[str, Path], seed: int, work: Path
) -> tuple[dict[str, pa.Table], dict[str, Any]]:
    """The splits `xnli_<part>_<language>`, and their metrics."""
    tasks = {
        f"xnli_{part}_{task.language}": task
        for part in PARTS
        for task in _tasks(settings, files, part, seed)
    }
    metrics: dict[str, Any] = {}
    if settings.foreign and settings.translator != "official":
        translator = Translator(settings.translator, settings.beams)
        for task in tasks.values():
            if task.language != "en":
                translator.check(task.language, distinct_sentences(_texts(task.rows)))
        metrics["translator"] = translator.identity

    splits = {}
    for name, task in tasks.items():
        sources = _texts(task.rows)
        if task.language == "en" or task.official:
            found = [Translation(text, False) for text in _texts(task.official or task.rows)]
        else:
            memory = translate_texts(sources, task.language, translator, work)
            found = [memory[source] for source in sources]
        texts = iter(each.text or NOTHING for each in found)
        rows = [
            x._replace(fields=x.fields | {side: next(texts) for side in SIDES}) for x in task.rows
        ]
        splits[name] = build_split(rows, name).pairs
        metrics[name] = {"pairs": len(splits[name])}
        if task.language != "en":
            metrics[name] |= quality(sources, found, _texts(task.english))
    return splits, metrics


def _tasks(settings: XnliSettings, files: dict[str, Path], part: str, seed: int) -> list[Task]:
    rows = read_languages(files[part], part, ["en", *settings.foreign])
    ids, official = sample_ids(rows["en"], settings.limit, seed), {}
    if path := files.get(f"{part}.en"):
        translated = read_languages(path, f"{part}.en", settings.foreign)
        official = {k: select(v, ids, f"{path} ({part}, {k})") for k, v in translated.items()}
    english, tasks = select(rows["en"], ids, ""), []
    for language in dict.fromkeys(settings.languages):
        place = f"{files[part]} ({part}, {language})"
        own = select(rows[language], ids, place)
        build_split(own, place)  # a bad row is refused before any translation
        tasks.append(Task(language, own, english, official.get(language)))
    return tasks


def _texts(rows: list[Record]) -> list[str]:
    values = (row.fields[side] for row in rows for side in SIDES)
    return ["" if value is None else clean_text(str(value)) for value in values]


def quality(
    sources: Sequence[str], found: Sequence[Translation], references: Sequence[str]
) -> dict[str, float]:
    """Counts and chrF over distinct texts, so that a premise counts once for all its pairs."""
    from sacrebleu.metrics import CHRF

    distinct = dict(zip(sources, zip(found, references, strict=True), strict=True)).values()
    ours, theirs = [each.text for each, _ in distinct], [reference for _, reference in distinct]
    return {
        "texts": len(ours),
        "empty": ours.count(""),
        "cut_off": sum(each.cut_off for each, _ in distinct),
        "lost_characters": sum(each.lost_characters for each, _ in distinct),
        "short": sum(0 < len(a) < SHORT * len(b) for a, b in zip(ours, theirs, strict=True)),
        "chrf": CHRF().corpus_score(ours, [theirs]).score,
    }
