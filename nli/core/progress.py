"""Progress bars and notes."""

import sys
from typing import Any

from tqdm import tqdm

from nli.core import program
from nli.core.processes import Ranks


class _Bar(tqdm):
    def update(self, n: float | None = 1) -> bool | None:
        program.stop_if_asked()
        return super().update(n)


def progress_bar(description: str, **options: Any) -> tqdm:
    """A bar on standard error, from rank 0. It skips quick work, and redraws seldom in a log."""
    options["disable"] = Ranks.current().rank > 0
    interval = 0.2 if sys.stderr.isatty() else 20
    return _Bar(desc=description, delay=1, mininterval=interval, maxinterval=60, **options)


def say(message: str) -> None:
    """A line on standard error, from rank 0."""
    if not Ranks.current().rank:
        print(message, file=sys.stderr)
