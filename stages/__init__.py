"""The pipeline's stages, each run by `python -m`."""

from nli.core import program

program.start_if_run()
