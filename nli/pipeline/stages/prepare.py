"""The prepare stage: read the corpus into one Parquet table of pairs for each split.

Besides the corpus's own splits, there is one for each challenge set (a test set such as HANS), and
one named `extra` for the additional training data of `data.extra`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nli.core.files import write_json
from nli.core.progress import say
from nli.core.tables import write_splits
from nli.corpus.challenge import challenge_files, read_challenge
from nli.corpus.extra import extra_files, read_extra
from nli.corpus.labels import label_set
from nli.corpus.multinli import kaggle_splits, optional_multinli_files, with_tags
from nli.corpus.overlap import shared_pairs_by_split, without_premises_of
from nli.corpus.pairs import Split, check_labels, has_labels, labels_in
from nli.corpus.roles import EXTRA, TRAIN, split_title
from nli.corpus.sources import load_corpus
from nli.pipeline.git import keep_out_of_git
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace

MAX_FILES_NAMED = 5  # in the line that is reported for a split


def run(params: Params, workspace: Workspace) -> None:
    """Read the corpus that `params` names, and write its splits to `workspace.pairs`."""
    folder = Path(params.data.folder)
    keep_out_of_git(folder)
    challenges = challenge_files(params.challenge, params.data, params.download)
    excluded = _paths_with_other_uses(params, challenges.values())
    splits, layout = load_corpus(params.data, params.download, excluded)
    challenge_splits = {name: read_challenge(name, file) for name, file in challenges.items()}
    extra_left_out = 0
    if params.data.extra:
        splits[EXTRA], extra_left_out = _extra_pairs(params, splits | challenge_splits)
    if params.data.corpus in ("multinli", "folder"):
        splits = with_tags(splits, folder, workspace.official_tags) | kaggle_splits(folder)
    splits |= challenge_splits
    tables = {name: split.pairs for name, split in splits.items()}
    write_splits(workspace.pairs, tables)
    write_json(workspace.layout, layout)

    train = tables.pop(TRAIN)
    also_in_train = shared_pairs_by_split(tables, train)
    metrics: dict[str, dict[str, Any]] = {}
    for name, split in splits.items():
        metrics[name] = {"pairs": len(split.pairs), "unlabelled": split.unlabelled}
        if name in also_in_train:
            metrics[name]["also_in_train"] = also_in_train[name]
        summary = _split_summary(split, also_in_train.get(name, 0))
        workspace.report(f"{split_title(name, splits)}: {summary}")
    if params.data.extra:
        metrics[EXTRA]["left_out"] = extra_left_out
    workspace.write_metrics("prepare", metrics)
    workspace.report(f"Labels: {', '.join(sorted(labels_in(train)))}")


def _paths_with_other_uses(params: Params, challenges: Iterable[Path]) -> list[Path]:
    """Return the files and folders that are not the corpus, even if they are in `data.folder`."""
    paths: list[str | Path | None] = [
        *extra_files(params.data),
        params.vectors.file,
        params.model.encoder_name,
        params.xnli.translator,
        params.teacher.model,
        params.train.start_path,
        params.download.folder,
        params.challenge.folder,
        params.xnli.folder,
        *challenges,
        *optional_multinli_files(Path(params.data.folder)),
    ]
    return [Path(path) for path in paths if path]


def _extra_pairs(params: Params, splits: dict[str, Split]) -> tuple[Split, int]:
    """Return the pairs of `data.extra` to train on, and the number that were left out.

    A pair is left out if its premise occurs in any of `splits` but train, because training on it
    would inflate that split's score.
    """
    labels = label_set(labels_in(splits[TRAIN].pairs))
    extra = read_extra(params.data, params.download, labels)
    evaluation_pairs = [split.pairs for name, split in splits.items() if name != TRAIN]
    kept = without_premises_of(extra.pairs, evaluation_pairs)
    check_labels(kept, labels)
    left_out = len(extra.pairs) - len(kept)
    if left_out:
        say(f"Left out {left_out:,} extra pairs whose premise is in dev, test or a challenge set.")
    return Split(kept, extra.unlabelled), left_out


def _split_summary(split: Split, also_in_train: int) -> str:
    """Describe a split for the user: its size, its files, and anything that they should check."""
    files = split.pairs["file"].unique().to_pylist()
    summary = f"{len(split.pairs):,} pairs"
    if files:
        summary += f" from {', '.join(files[:MAX_FILES_NAMED])}"
    if len(files) > MAX_FILES_NAMED:
        summary += " and more"
    if split.unlabelled:
        summary += f"; {split.unlabelled:,} more had no label"
    if len(split.pairs) and not has_labels(split.pairs):
        summary += "; no labels were found, so it gets predictions and no score"
    if also_in_train:
        summary += f"; {also_in_train:,} of them are in train too"
    return summary
