"""Build the tables of a study's report, in the order in which they appear."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nli.corpus.roles import DEV_EDITS, comparison_splits, split_title, validation_splits
from nli.evaluation.significance import Difference, compare
from nli.pipeline.study.groups import group_tables
from nli.pipeline.study.languages import language_tables
from nli.pipeline.study.report_table import ReportTable, format_percent
from nli.pipeline.study.results import VariantResults
from nli.pipeline.study.spec import Study
from nli.store.card import IN_DISTRIBUTION

SIGNIFICANCE_LEVEL = 0.05
# Challenge sets are test sets that probe one weakness of NLI models. Each gets a table of its own,
# and these are the title and the note of that table, by the name of the split.
CHALLENGE_SETS = {
    "snli_hard": (
        "SNLI-hard",
        "These are the SNLI test pairs that a model which reads only the hypothesis got wrong.",
    ),
    "breaking_nli": (
        "Breaking NLI",
        "Most of its pairs are contradictions, so look at the accuracy for each label.",
    ),
    "paws": (
        "PAWS",
        "Pairs that are paraphrases count as entailment, and the others as non-entailment.",
    ),
    "med": (
        "MED",
        "MED tests monotonicity reasoning. Our edits (training pairs that rules generate) use the "
        "same constructions, so it is in-distribution for a model trained on them.",
    ),
    DEV_EDITS: (
        "Edits of dev sentences",
        "Accuracy on pairs that rules generated from dev sentences, by the kind of rule. The "
        "kinds were chosen with knowledge of HANS.",
    ),
    "hans": (
        "HANS",
        "Accuracy by heuristic and gold label. A model that relies on word overlap scores 100 on "
        "entailment and 0 on non-entailment. Neutral and contradiction both count as "
        "non-entailment. " + IN_DISTRIBUTION,
    ),
}


def build_tables(
    study: Study, results: dict[str, VariantResults], translation_metrics: dict[str, Any]
) -> Iterator[ReportTable]:
    """Yield the report's tables: accuracy, significance tests, challenge sets, XNLI and groups.

    Args:
        study: The content of the study file.
        results: The outputs of each variant's runs, by the variant's name.
        translation_metrics: The content of metrics/translate.json, for the XNLI table.
    """
    splits = results[study.reference].splits
    selection_splits = validation_splits(splits)  # the dev splits, which select the best epoch
    test_splits = comparison_splits(
        splits
    )  # these are the dev splits if the corpus has no test split
    corpus_splits = [
        split for split in splits if split not in CHALLENGE_SETS and not split.startswith("xnli_")
    ]
    yield _accuracy_table(study, results, corpus_splits)
    if len(results) > 1:
        for split in dict.fromkeys(selection_splits + test_splits):  # each of them once
            yield _comparison_table(study.reference, results, split)
    for split in CHALLENGE_SETS:
        if split in splits:
            yield _challenge_table(study.reference, results, split)
    yield from language_tables(results, translation_metrics)
    for split in test_splits:
        yield from group_tables(results, split)


def _accuracy_table(
    study: Study, results: dict[str, VariantResults], splits: list[str]
) -> ReportTable:
    """Give each variant's accuracy on the `splits`, with its size and its training time."""
    header = [
        "Variant",
        "Seeds",
        *(split_title(split, splits) for split in splits),
        "Parameters",
        "Minutes",
        "Seconds an epoch",
    ]
    note = (
        "Accuracy in percent, as mean ± standard deviation over seeds. Each run is scored at the "
        f"epoch that did best on {' and '.join(validation_splits(splits))}. The train split is "
        "scored on a sample. Times are for training, and include the scoring that selects the "
        "epoch."
    )
    rows = []
    for name, variant in results.items():
        accuracies = [variant.metric("evaluate", split, "accuracy") for split in splits]
        seconds = np.array(variant.metric("timing", "train_seconds"))
        seconds_per_epoch = seconds / variant.metric("train", "epochs")
        rows.append(
            [
                name,
                ", ".join(map(str, variant.seeds)),
                *map(format_percent, accuracies),
                f"{variant.metric('train', 'parameters')[0]:,}",
                f"{seconds.mean() / 60:.1f}",
                f"{seconds_per_epoch.mean():.0f}",
            ]
        )
    published = [study.variants[name].published for name in results]
    if any(published):
        header.append("Published (full corpus)")
        note += f" Published: {study.published}"
        for row, accuracy in zip(rows, published, strict=True):
            row.append("" if accuracy is None else str(accuracy))
    return ReportTable("Accuracy", note, header, rows)


def _comparison_table(
    reference: str, results: dict[str, VariantResults], split: str
) -> ReportTable:
    """Test whether each variant's accuracy on `split` differs from that of the `reference`."""
    correct = {name: variant.correct(split) for name, variant in results.items()}
    premise_ids = results[reference].predictions(split)[0]["premise_id"].to_numpy()
    note = f"Differences are in percentage points, on the same {len(premise_ids):,} pairs. "
    if any(len(runs) > 1 for runs in correct.values()):
        note += (
            "The paired test allows for chance in the choice of pairs, and for the variance "
            "between seeds, which is pooled over the variants that have several. "
        )
    else:
        note += (
            "The paired test only allows for chance in the choice of pairs. No variant has a "
            "second seed, so a verdict applies to these runs alone, and another seed may reverse "
            "it. "
        )
    note += (
        "The p-values have Holm's correction for multiple comparisons, and the intervals do not. "
        f"A verdict of better or worse needs p < {SIGNIFICANCE_LEVEL}."
    )
    differences = compare(correct, reference, premise_ids)
    rows = [[name, *_difference_cells(difference)] for name, difference in differences.items()]
    title = f"Against {reference}, on {split_title(split, results[reference].splits)}"
    header = ["Variant", "Difference", "95% interval", "p", "Verdict"]
    return ReportTable(title, note, header, rows)


def _difference_cells(difference: Difference) -> list[str]:
    """Write a difference in percentage points, its interval, its p-value and the verdict."""
    mean, margin = 100 * difference.mean, 100 * difference.margin
    if difference.p >= SIGNIFICANCE_LEVEL:
        verdict = "cannot be told apart"
    else:
        verdict = "better" if mean > 0 else "worse"
    return [
        f"{mean:+.1f}",
        "" if np.isnan(margin) else f"{mean - margin:+.1f} to {mean + margin:+.1f}",
        "< 0.001" if difference.p < 0.001 else f"{difference.p:.3f}",
        verdict,
    ]


def _challenge_table(reference: str, results: dict[str, VariantResults], split: str) -> ReportTable:
    """Give each variant's accuracy on a challenge set, overall and on each group of its pairs."""
    groups = list(results[reference].metric("evaluate", split)[0].get("accuracy_by", ()))
    rows = []
    for name, variant in results.items():
        overall = variant.metric("evaluate", split, "accuracy")
        by_group = [variant.metric("evaluate", split, "accuracy_by", group) for group in groups]
        rows.append([name, format_percent(overall), *map(format_percent, by_group)])
    title, note = CHALLENGE_SETS[split]
    header = ["Variant", "all", *(group.replace("_", " ") for group in groups)]
    return ReportTable(title, note, header, rows)
