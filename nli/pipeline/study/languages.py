"""The tables of a study's report that give accuracy on each language of the XNLI corpus.

Our models read English, so the other languages are machine-translated into English first. The RHD
paper (Du, Zong and Su) selects among its trained models in two ways, and both are reported here:

- The shared model is the one that does best on the dev sets of all translated languages together.
- A language's own model is the one that does best on that language's dev set.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nli.pipeline.study.report_table import ReportTable, format_percent
from nli.pipeline.study.results import VariantResults

# Test accuracies from Table 3 of the paper, by language code: first with the shared model, and
# then with each language's own model.
PUBLISHED_SHARED_MODEL = {
    **{"en": 75.5, "fr": 71.8, "es": 73.2, "de": 71.3, "el": 71.4, "bg": 71.8, "ru": 70.1},
    **{"tr": 68.8, "ar": 69.3, "vi": 67.9, "th": 66.9, "zh": 68.8, "hi": 65.1, "sw": 63.2},
    "ur": 63.2,
}
PUBLISHED_OWN_MODEL = {"ar": 69.1, "th": 66.7, "zh": 68.7, "sw": 62.5, "ur": 62.1}
XNLI_LANGUAGES = list(PUBLISHED_SHARED_MODEL)


class ScoredRun(NamedTuple):
    """One trained model that can be selected.

    Attributes:
        name: Its variant and seed, as shown in the report.
        scores: Its evaluation metrics, by the name of the split.
    """

    name: str
    scores: dict[str, Any]

    def correct_on_dev(self, languages: list[str]) -> int:
        """Return how many pairs it predicted correctly in the dev sets of these `languages`."""
        splits = [self.scores[f"xnli_dev_{language}"] for language in languages]
        return sum(round(split["accuracy"] * split["pairs"]) for split in splits)

    def test_accuracy(self, language: str) -> str:
        """Return its accuracy on the test set of `language`, written as a percentage."""
        return format_percent([self.scores[f"xnli_test_{language}"]["accuracy"]])


def language_tables(
    results: dict[str, VariantResults], translation_metrics: dict[str, Any]
) -> Iterator[ReportTable]:
    """Yield a table for the selected models and one for every variant, if XNLI was scored at all.

    Args:
        results: The outputs of each variant's runs, by the variant's name.
        translation_metrics: The content of metrics/translate.json, which gives each split's size
            and perhaps the quality of its translation, as a chrF score.
    """
    runs = [
        ScoredRun(f"{name}, seed {seed}", scores)
        for name, variant in results.items()
        for seed, scores in zip(variant.seeds, variant.metric("evaluate"), strict=True)
    ]
    languages = [code for code in XNLI_LANGUAGES if f"xnli_test_{code}" in runs[0].scores]
    if languages:
        yield _selected_models_table(runs, languages, translation_metrics)
        yield _variants_table(results, languages)


def _selected_models_table(
    runs: list[ScoredRun], languages: list[str], translation_metrics: dict[str, Any]
) -> ReportTable:
    """Give each language's test accuracy under the shared model and under its own model."""
    # English only helps to select the shared model if it is the only language.
    selecting_languages = [language for language in languages if language != "en"] or languages
    shared_model = _best_on_dev(runs, selecting_languages)
    rows = []
    for language in languages:
        own_model = _best_on_dev(runs, [language])
        translation = translation_metrics[f"xnli_test_{language}"]
        rows.append(
            [
                language,
                f"{translation['pairs']:,}",
                f"{translation['chrf']:.1f}" if "chrf" in translation else "",
                shared_model.test_accuracy(language),
                own_model.test_accuracy(language),
                own_model.name,
                str(PUBLISHED_SHARED_MODEL[language]),
                str(PUBLISHED_OWN_MODEL.get(language, "")),
            ]
        )
    note = (
        f"Test accuracy in percent. The shared model is {shared_model.name}, the best run on the "
        f"merged dev sets of {', '.join(selecting_languages)}. A language's own model is the best "
        "run on its dev set. chrF measures the quality of the translation into English. The "
        "paper's figures are from the full corpus, with XNLI's own translations."
    )
    header = ["Language", "Pairs", "chrF", "Shared", "Own", "Own model"]
    return ReportTable("XNLI", note, [*header, "Paper, shared", "Paper, own"], rows)


def _best_on_dev(runs: list[ScoredRun], languages: list[str]) -> ScoredRun:
    return max(runs, key=lambda run: run.correct_on_dev(languages))


def _variants_table(results: dict[str, VariantResults], languages: list[str]) -> ReportTable:
    """Give each variant's test accuracy on each language, averaged over its seeds."""
    rows = []
    for name, variant in results.items():
        accuracies = [
            variant.metric("evaluate", f"xnli_test_{language}", "accuracy")
            for language in languages
        ]
        rows.append([name, *map(format_percent, accuracies)])
    header = ["Variant", *languages]
    return ReportTable("XNLI by variant", "Test accuracy in percent.", header, rows)
