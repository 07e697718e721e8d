"""Fine-tuning `ready` against training the same network from scratch, on parts of MED.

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
from nli.corpus.pairs import IDS

SIZES = 200, 1000, 5000  # a tenth of each chooses the epoch
SCRATCH = {
    "model": {"name": "arcs", "hidden": 160, "blocks": 3, "dropout": 0.1},
    "train": {"optimizer": "muon", "lr": 0.003, "weight_decay": 0.1, "warmup_steps": 10},
}


def divide(pairs: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Into pairs to train on and to test on, which share no sentence."""
    texts, ends = np.unique(pairs[IDS].to_numpy().T, return_inverse=True)
    links = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(len(texts), len(texts)))
    groups, group = connected_components(links, directed=False)
    rng = np.random.default_rng(seed)
    turn = rng.permutation(groups)[group[ends[0]]]
    tested = turn > np.sort(turn)[max(SIZES) - 1]
    pairs = pairs[["premise", "hypothesis", "label"]]
    return pairs[~tested].sample(frac=1, random_state=rng), pairs[tested]


def main(med: Path, seed: int = 0) -> None:
    train, test = divide(read_challenge("med", med).pairs.to_pandas(), seed)
    before = nli.Predictor.load("ready").evaluate(test)["accuracy"]
    print(f"Seed {seed}, on {len(test)} pairs. Before: {before:.1%}", flush=True)
    seeds = {"train.seed": seed, "data.seed": seed}
    for size in SIZES:
        for preset, settings in ("finetune", seeds), (None, SCRATCH | seeds):
            with TemporaryDirectory() as folder:
                model = nli.train(train[:size], folder, preset=preset, settings=settings)
                accuracy = model.evaluate(test)["accuracy"]
            print(f"{size:,} pairs, {preset or 'from scratch'}: {accuracy:.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
