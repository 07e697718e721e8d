"""XNLI by language, under the paper's two ways of choosing a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nli.pipeline.study.results import Results
from nli.pipeline.study.table import Table, percent

# Table 3 of Du, Zong and Su: one model for all languages, and one for each.
PUBLISHED_SHARED = {
    **{"en": 75.5, "fr": 71.8, "es": 73.2, "de": 71.3, "el": 71.4, "bg": 71.8, "ru": 70.1},
    **{"tr": 68.8, "ar": 69.3, "vi": 67.9, "th": 66.9, "zh": 68.8, "hi": 65.1, "sw": 63.2},
    "ur": 63.2,
}
PUBLISHED_OWN = {"ar": 69.1, "th": 66.7, "zh": 68.7, "sw": 62.5, "ur": 62.1}


class Candidate(NamedTuple):
    name: str
    scores: dict[str, Any]

    def right_on_dev(self, languages: list[str]) -> int:
        splits = [self.scores[f"xnli_dev_{language}"] for language in languages]
        return sum(round(split["accuracy"] * split["pairs"]) for split in splits)

    def test(self, language: str) -> str:
        return percent([self.scores[f"xnli_test_{language}"]["accuracy"]])


def language_tables(results: dict[str, Results], translation: dict[str, Any]) -> Iterator[Table]:
    """`translation` is the translate stage's metrics."""
    runs = [
        Candidate(f"{name}, seed {seed}", scores)
        for name, each in results.items()
        for seed, scores in zip(each.seeds, each.metric("evaluate"), strict=True)
    ]
    languages = [k for k in PUBLISHED_SHARED if f"xnli_test_{k}" in runs[0].scores]
    if not languages:
        return
    translated = [language for language in languages if language != "en"] or languages
    shared = max(runs, key=lambda run: run.right_on_dev(translated))

    rows = []
    for language in languages:
        own = max(runs, key=lambda run: run.right_on_dev([language]))
        about = translation[f"xnli_test_{language}"]
        rows.append(
            [
                language,
                f"{about['pairs']:,}",
                f"{about['chrf']:.1f}" if "chrf" in about else "",
                shared.test(language),
                own.test(language),
                own.name,
                *(str(table.get(language, "")) for table in (PUBLISHED_SHARED, PUBLISHED_OWN)),
            ]
        )
    note = (
        f"Test accuracy. The shared model is {shared.name}, the best run on the merged dev sets of "
        f"{', '.join(translated)}. A language's own model is the best run on its dev set. The "
        "paper's figures are from the full corpus, with XNLI's own translations."
    )
    header = ["Language", "Pairs", "chrF", "Shared", "Own", "Own model"]
    yield Table("XNLI", note, [*header, "Paper, shared", "Paper, own"], rows)

    rows = [
        [name, *(percent(each.metric("evaluate", f"xnli_test_{k}", "accuracy")) for k in languages)]
        for name, each in results.items()
    ]
    yield Table("XNLI by variant", "Test accuracy.", ["Variant", *languages], rows)
