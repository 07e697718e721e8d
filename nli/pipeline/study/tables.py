"""A report's tables, in order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nli.corpus.roles import DEV_EDITS, choosing_splits, judged_splits, titled
from nli.evaluation.significance import Difference, compare
from nli.pipeline.study.groups import group_tables
from nli.pipeline.study.languages import language_tables
from nli.pipeline.study.results import Results
from nli.pipeline.study.spec import Study
from nli.pipeline.study.table import Table, percent
from nli.store.card import IN_DISTRIBUTION

LEVEL = 0.05
CHALLENGES = {
    "snli_hard": ("SNLI-hard", "Test pairs that a hypothesis-only model got wrong."),
    "breaking_nli": ("Breaking NLI", "Most pairs are contradictions, so read it by label."),
    "paws": ("PAWS", "Paraphrases are read as entailment, and the others as non-entailment."),
    "med": (
        "MED",
        "Monotonicity. Our edits rebuild its constructions, so it is in-distribution "
        "for a model trained on them.",
    ),
    DEV_EDITS: ("Edits of dev sentences", "By kind. The kinds were chosen knowing HANS."),
    "hans": (
        "HANS",
        "By heuristic and label. A model that trusts word overlap scores 100 on entailment and 0 "
        "on non-entailment. Neutral and contradiction both count as non-entailment. "
        + IN_DISTRIBUTION,
    ),
}


def build_tables(
    study: Study, results: dict[str, Results], translation: dict[str, Any]
) -> Iterator[Table]:
    reference = results[study.reference]
    scores, judged = reference.metric("evaluate")[0], judged_splits(reference.splits)
    own = [split for split in scores if split not in CHALLENGES and not split.startswith("xnli_")]
    yield _accuracy(study, results, own)
    for split in dict.fromkeys(choosing_splits(scores) + judged) if len(results) > 1 else ():
        yield _comparison(study.reference, results, split)
    for split in filter(scores.__contains__, CHALLENGES):
        yield _challenge(results, split, list(scores[split].get("accuracy_by", ())))
    yield from language_tables(results, translation)
    for split in judged:
        yield from group_tables(results, split)


def _accuracy(study: Study, results: dict[str, Results], splits: list[str]) -> Table:
    header = [
        "Variant",
        "Seeds",
        *(titled(x, splits) for x in splits),
        "Parameters",
        "Minutes",
        "Seconds an epoch",
    ]
    note = (
        "Percent, as mean ± standard deviation over seeds, at each run's best epoch on "
        f"{' and '.join(choosing_splits(splits))}. train is scored on a sample. Times are "
        "for training, with the scoring that chooses the epoch."
    )
    rows = []
    for name, each in results.items():
        seconds = np.array(each.metric("timing", "train_seconds"))
        rows.append(
            [
                name,
                ", ".join(map(str, each.seeds)),
                *(percent(each.metric("evaluate", split, "accuracy")) for split in splits),
                f"{each.metric('train', 'parameters')[0]:,}",
                f"{seconds.mean() / 60:.1f}",
                f"{(seconds / each.metric('train', 'epochs')).mean():.0f}",
            ]
        )
    published = [study.variants[name].published for name in results]
    if any(published):
        header.append("Published (full corpus)")
        note += f" Published: {study.published}"
        for row, figure in zip(rows, published, strict=True):
            row.append("" if figure is None else str(figure))
    return Table("Accuracy", note, header, rows)


def _comparison(reference: str, results: dict[str, Results], split: str) -> Table:
    correct = {name: each.correct(split) for name, each in results.items()}
    premises = results[reference].predictions(split)[0]["premise_id"].to_numpy()
    seeded = any(len(runs) > 1 for runs in correct.values())
    note = (
        f"Points of accuracy on the same {len(premises):,} pairs. The paired test allows for "
        + (
            "chance in the pairs, and for the spread between seeds, pooled over the variants that "
            "have several."
            if seeded
            else "chance in the pairs alone. No variant has a second seed, so a verdict is about "
            "these runs, and another seed may reverse it."
        )
        + f" p has Holm's correction, the interval has none, and a verdict needs p < {LEVEL}."
    )
    rows = [[name, *_judged(d)] for name, d in compare(correct, reference, premises).items()]
    header = ["Variant", "Difference", "95% interval", "p", "Verdict"]
    return Table(
        f"Against {reference}, on {titled(split, results[reference].splits)}", note, header, rows
    )


def _judged(difference: Difference) -> list[str]:
    mean, margin, p = 100 * difference.mean, 100 * difference.margin, difference.p
    return [
        f"{mean:+.1f}",
        "" if np.isnan(margin) else f"{mean - margin:+.1f} to {mean + margin:+.1f}",
        "< 0.001" if p < 0.001 else f"{p:.3f}",
        "cannot be told apart" if p >= LEVEL else "better" if mean > 0 else "worse",
    ]


def _challenge(results: dict[str, Results], split: str, groups: list[str]) -> Table:
    keys = [["accuracy"], *(["accuracy_by", group] for group in groups)]
    rows = [
        [name, *(percent(each.metric("evaluate", split, *key)) for key in keys)]
        for name, each in results.items()
    ]
    header = ["Variant", "all", *(group.replace("_", " ") for group in groups)]
    return Table(*CHALLENGES[split], header, rows)
