"""The command for the download stage: fetch the corpus, parser, word vectors and models."""

from nli.pipeline.stages import download

from .common import run_stage

if __name__ == "__main__":
    run_stage(download.run)
