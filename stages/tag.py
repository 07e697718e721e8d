"""The command for the tag stage: mark evaluation pairs with linguistic phenomena."""

from nli.pipeline.stages import tag

from .common import run_stage

if __name__ == "__main__":
    run_stage(tag.run)
