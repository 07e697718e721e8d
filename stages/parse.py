"""The command for the parse stage: find the dependency tree of every text."""

from nli.pipeline.stages import parse

from .common import run_stage

if __name__ == "__main__":
    run_stage(parse.run)
