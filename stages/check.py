"""The command for the check stage: refuse settings that cannot work."""

from nli.pipeline.stages import check

from .common import run_stage

if __name__ == "__main__":
    run_stage(check.run)
