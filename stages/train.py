"""The command for the train stage: train a model and save its best epoch."""

from nli.pipeline.stages import train

from .common import run_stage

if __name__ == "__main__":
    run_stage(train.run)
