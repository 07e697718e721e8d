"""The command for the embed stage: turn pairs and their parses into arrays."""

from nli.pipeline.stages import embed

from .common import run_stage

if __name__ == "__main__":
    run_stage(embed.run)
