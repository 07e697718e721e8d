"""The command for the evaluate stage: score the trained model on every split."""

from nli.pipeline.stages import evaluate

from .common import run_stage

if __name__ == "__main__":
    run_stage(evaluate.run)
