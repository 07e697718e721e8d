"""Read the corpus into one Parquet table of pairs for each split."""

from pathlib import Path
from typing import Any

from nli.core.files import write_json
from nli.core.progress import say
from nli.core.tables import write_splits
from nli.corpus.challenge import challenge_files, read_challenge
from nli.corpus.extra import extra_files, read_extra
from nli.corpus.labels import label_set
from nli.corpus.multinli import companions, kaggle_splits, with_tags
from nli.corpus.overlap import shared_pairs_by_split, without_premises_of
from nli.corpus.pairs import Split, check_labels, has_labels, labels_in
from nli.corpus.roles import EXTRA, TRAIN, titled
from nli.corpus.sources import load_corpus
from nli.pipeline.git import keep_out_of_git
from nli.pipeline.params import Params

from . import common


def main(params: Params) -> None:
    folder = Path(params.data.folder)
    keep_out_of_git(folder)
    challenges = challenge_files(params.challenge, params.data, params.download)
    others: tuple[str | Path | None, ...] = (
        params.vectors.file,
        params.model.pretrained,
        params.xnli.translator,
    )
    others += params.teacher.model, params.train.start_path
    folders = params.download.folder, params.challenge.folder, params.xnli.folder
    extras = extra_files(params.data)
    taken = extras + [
        Path(x) for x in (*others, *folders, *challenges.values(), *companions(folder)) if x
    ]
    splits, layout = load_corpus(params.data, params.download, taken)
    challenge_splits = {name: read_challenge(name, file) for name, file in challenges.items()}
    left_out = 0
    if params.data.extra:
        splits[EXTRA], left_out = extra_pairs(params, splits | challenge_splits)
    if params.data.corpus in ("multinli", "folder"):
        splits = with_tags(splits, folder, common.OFFICIAL_TAGS) | kaggle_splits(folder)
    splits |= challenge_splits
    tables = {name: split.pairs for name, split in splits.items()}
    write_splits(common.PAIRS, tables)
    write_json(common.LAYOUT, layout)

    train = tables.pop(TRAIN)
    in_train = shared_pairs_by_split(tables, train)
    metrics = {name: report(name, splits, in_train.get(name)) for name in splits}
    if params.data.extra:
        metrics[EXTRA]["left_out"] = left_out
    common.write_metrics("prepare", metrics)
    print(f"Labels: {', '.join(sorted(labels_in(train)))}")


def extra_pairs(params: Params, splits: dict[str, Split]) -> tuple[Split, int]:
    """The extra pairs whose premise no scored split has, and how many others were left out."""
    labels = label_set(labels_in(splits[TRAIN].pairs))
    extra = read_extra(params.data, params.download, labels)
    scored = [split.pairs for name, split in splits.items() if name != TRAIN]
    kept = without_premises_of(extra.pairs, scored)
    check_labels(kept, labels)
    if left_out := len(extra.pairs) - len(kept):
        say(f"Left out {left_out:,} extra pairs whose premise is in dev, test or a challenge set.")
    return Split(kept, extra.unlabelled), left_out


def report(name: str, splits: dict[str, Split], in_train: int | None) -> dict[str, Any]:
    """Print a line about a split, and return its metrics. `in_train` is None for train itself."""
    pairs, dropped = splits[name].pairs, splits[name].unlabelled
    counts, files = {"pairs": len(pairs), "unlabelled": dropped}, pairs["file"].unique().to_pylist()
    line = f"{titled(name, splits)}: {len(pairs):,} pairs"
    if files:
        line += f" from {', '.join(files[:5])}"
    if len(files) > 5:
        line += " and more"
    if dropped:
        line += f"; {dropped:,} more had no label"
    if len(pairs) and not has_labels(pairs):
        line += "; no labels were found, so it gets predictions and no score"
    if in_train is not None:
        counts["also_in_train"] = in_train
    if in_train:
        line += f"; {in_train:,} of them are in train too"
    print(line)
    return counts


if __name__ == "__main__":
    common.run(main)
