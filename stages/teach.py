"""The command for the teach stage: have an existing model label the training pairs."""

from nli.pipeline.stages import teach

from .common import run_stage

if __name__ == "__main__":
    run_stage(teach.run)
