"""Read the corpus into one Parquet table of pairs for each split."""

from pathlib import Path
from typing import Any

from nli.core.files import write_json
from nli.core.tables import write_splits
from nli.corpus.challenge import challenge_files, read_challenge
from nli.corpus.extra import extra_files, read_extra
from nli.corpus.multinli import companions, kaggle_splits, with_tags
from nli.corpus.pairs import Split, check_labels, has_labels, labels_in, shared_pairs
from nli.corpus.sources import load_corpus
from nli.project.git import keep_out_of_git
from nli.project.params import Params
from nli.task.labels import label_set
from nli.task.roles import EXTRA, TRAIN, titled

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
    others += params.teacher.model, params.train.start
    folders = params.download.folder, params.challenge.folder, params.xnli.folder
    extras = extra_files(params.data)
    taken = extras + [
        Path(x) for x in (*others, *folders, *challenges.values(), *companions(folder)) if x
    ]
    splits, layout = load_corpus(params.data, params.download, taken)
    if params.data.extra:
        held_out = [split.pairs for name, split in splits.items() if name != TRAIN]
        splits[EXTRA] = read_extra(params.data, params.download, held_out)
        check_labels(splits[EXTRA].pairs, label_set(labels_in(splits[TRAIN].pairs)))
    if params.data.corpus in ("multinli", "folder"):
        splits = with_tags(splits, folder, common.OFFICIAL_TAGS) | kaggle_splits(folder)
    splits |= {name: read_challenge(name, file) for name, file in challenges.items()}
    write_splits(common.PAIRS, {name: split.pairs for name, split in splits.items()})
    write_json(common.LAYOUT, layout)
    common.write_metrics("prepare", {name: report(name, splits) for name in splits})
    print(f"Labels: {', '.join(sorted(labels_in(splits[TRAIN].pairs)))}")


def report(name: str, splits: dict[str, Split]) -> dict[str, Any]:
    pairs, dropped = splits[name].pairs, splits[name].unlabelled
    counts, files = {"pairs": len(pairs), "unlabelled": dropped}, pairs["file"].unique().to_pylist()
    line = f"{titled(name, splits)}: {len(pairs):,} pairs from {', '.join(files[:5])}"
    line += " and more" * (len(files) > 5) + f"; {dropped:,} more had no label" * bool(dropped)
    if len(pairs) and not has_labels(pairs):
        line += "; no labels were found, so it gets predictions and no score"
    if name != TRAIN:
        counts["also_in_train"] = shared = shared_pairs(pairs, splits[TRAIN].pairs)
        line += f"; {shared:,} of them are in train too" * bool(shared)
    print(line)
    return counts


if __name__ == "__main__":
    common.run(main)
