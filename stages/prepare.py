"""Read the corpus into one Parquet table of pairs for each split."""

from pathlib import Path

from nli.core.tables import write_splits
from nli.corpus.challenge import challenge_files, read_challenge
from nli.corpus.multinli import kaggle_splits, with_tags
from nli.corpus.sources import load_corpus
from nli.project.params import Params

from .common import OFFICIAL_TAGS, PAIRS, run, write_metrics


def main(params: Params) -> None:
    splits = load_corpus(params.data, params.download)
    if params.data.corpus in ("multinli", "folder"):
        folder = Path(params.data.folder)
        splits = with_tags(splits, folder, OFFICIAL_TAGS) | kaggle_splits(folder)
    for name, file in challenge_files(params.challenge, params.data, params.download).items():
        splits[name] = read_challenge(name, file)
    write_splits(PAIRS, {name: split.pairs for name, split in splits.items()})
    counts = {k: {"pairs": len(v.pairs), "unlabelled": v.unlabelled} for k, v in splits.items()}
    for name in counts.keys() - {"train"}:
        counts[name]["also_in_train"] = splits[name].shared_with(splits["train"])
    write_metrics("prepare", counts)


if __name__ == "__main__":
    run(main)
