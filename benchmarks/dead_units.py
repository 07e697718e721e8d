"""Train the model of params.yaml for 2,000 steps, and print each layer's fraction of dead units.

A unit is dead if none of 1,000 dev pairs gives it a gradient. Run this after `dvc repro embed`.

Usage: python -m benchmarks.dead_units
"""

import json

import numpy as np

from nli.core import program
from nli.pipeline.bench.dead_units import dead_units
from nli.pipeline.params import read_params
from nli.pipeline.workspace import Workspace
from nli.store.description import Description
from nli.text.arrays import Features
from nli.training.assemble import assemble

STEPS = 2000
DEV_PAIRS = 1000


def main() -> None:
    """Print the fractions as JSON, by the layers' names."""
    params, features = read_params(), Features.load(Workspace.for_stage().training_features)
    trainer = assemble(features, Description.of(features, params.model), params.train)
    rng, dev = np.random.default_rng(params.train.seed), trainer.dev[0]
    for _ in range(min(STEPS, params.train.epochs * trainer.steps_per_epoch)):
        trainer.step(rng.choice(len(trainer.data), params.train.batch_size))
    print(json.dumps(dead_units(trainer.model, dev, rng.permutation(len(dev))[:DEV_PAIRS])))


if __name__ == "__main__":
    program.start()
    main()
