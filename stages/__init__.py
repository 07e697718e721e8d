"""The pipeline's stages, each run by `python -m`."""

import sys

from nli.core import program

if sys.argv[0] == "-m":  # which holds only until the stage itself is imported
    program.start()
