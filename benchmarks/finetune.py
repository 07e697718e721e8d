"""Compare fine-tuning the shipped model `ready` with training the same network from scratch.

Both are trained on samples of several sizes from MED, a monotonicity data set that `ready` has
never seen, and tested on other pairs of it.

Usage: python -m benchmarks.finetune MED_FILE [--seed N]
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import nli
from nli.corpus.challenge import read_challenge
from nli.corpus.pairs import TEXT_ID_COLUMNS

TRAINING_SIZES = 200, 1000, 5000  # A tenth of each is held out to choose the best epoch.
# The architecture of `ready`, with settings for training it from scratch.
FROM_SCRATCH = {
    "model": {"name": "arcs", "hidden": 160, "blocks": 3, "dropout": 0.1},
    "train": {"optimizer": "muon", "lr": 0.003, "weight_decay": 0.1, "warmup_steps": 10},
}


def split_by_sentence(pairs: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Divide `pairs` into shuffled training pairs and test pairs, which share no sentence.

    Pairs that are linked by shared sentences form a group. The groups are put in an order that
    `seed` decides, and go to training until it has enough pairs for the largest training size.
    """
    texts, text_indices = np.unique(pairs[TEXT_ID_COLUMNS].to_numpy().T, return_inverse=True)
    links = coo_array((np.ones(len(pairs)), tuple(text_indices)), shape=(len(texts), len(texts)))
    group_count, group_of_text = connected_components(links, directed=False)
    rng = np.random.default_rng(seed)
    rank_of_pair = rng.permutation(group_count)[group_of_text[text_indices[0]]]
    is_test = rank_of_pair > np.sort(rank_of_pair)[max(TRAINING_SIZES) - 1]
    pairs = pairs[["premise", "hypothesis", "label"]]
    return pairs[~is_test].sample(frac=1, random_state=rng), pairs[is_test]


def main(med: Path, seed: int = 0) -> None:
    """Print the test accuracy of `ready`, and of both kinds of training at each size.

    Args:
        med: The file with MED's pairs.
        seed: The random seed for dividing the pairs and for training.
    """
    train, test = split_by_sentence(read_challenge("med", med).pairs.to_pandas(), seed)
    before = nli.Predictor.load("ready").evaluate(test)["accuracy"]
    print(f"Seed {seed}, on {len(test)} pairs. Before: {before:.1%}", flush=True)
    seeds = {"train.seed": seed, "data.seed": seed}
    for size in TRAINING_SIZES:
        for preset, settings in ("finetune", seeds), (None, FROM_SCRATCH | seeds):
            with TemporaryDirectory() as folder:
                model = nli.train(train[:size], folder, preset=preset, settings=settings)
                accuracy = model.evaluate(test)["accuracy"]
            print(f"{size:,} pairs, {preset or 'from scratch'}: {accuracy:.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
