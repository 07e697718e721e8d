"""`python -m nli.stages.train` and so on: the stages, wherever the package is installed."""

from nli.core import program
from nli.pipeline.release import TEMPLATE

__path__ = [str(TEMPLATE / "stages")]
program.start_if_run()
