"""The command for the prepare stage: read the corpus into tables of pairs."""

from nli.pipeline.stages import prepare

from .common import run_stage

if __name__ == "__main__":
    run_stage(prepare.run)
