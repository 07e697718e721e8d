"""The command for the augment stage: generate more training pairs."""

from nli.pipeline.stages import augment

from .common import run_stage

if __name__ == "__main__":
    run_stage(augment.run)
