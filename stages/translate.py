"""The command for the translate stage: translate the XNLI test set into English."""

from nli.pipeline.stages import translate

from .common import run_stage

if __name__ == "__main__":
    run_stage(translate.run)
