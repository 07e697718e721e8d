"""Progress bars and notes for the user, on standard error.

Under torchrun, only the process of rank 0 shows them.
"""

import sys
from functools import cache
from typing import Any

from nli.core import program
from nli.core.processes import Ranks


def progress_bar(description: str, **options: Any) -> Any:
    """Return a tqdm progress bar, which appears only if the work takes more than a second.

    When standard error is not a terminal, the bar is redrawn rarely, to keep logs short.

    Args:
        description: The text in front of the bar.
        **options: Further arguments for tqdm, such as `total` and `unit`.
    """
    options["disable"] = Ranks.current().rank > 0
    seconds_between_redraws = 0.2 if sys.stderr.isatty() else 20
    return _bar_class()(
        desc=description, delay=1, mininterval=seconds_between_redraws, maxinterval=60, **options
    )


def say(message: str) -> None:
    """Print `message` as a line on standard error."""
    if Ranks.current().rank == 0:
        print(message, file=sys.stderr)


@cache
def _bar_class() -> Any:
    """Define the class of the bars on first use, since tqdm is slow to import."""
    from tqdm import tqdm

    class StoppableBar(tqdm):
        """A bar that checks at each update whether a signal has asked the program to stop."""

        def update(self, n: float | None = 1) -> bool | None:
            """Advance the bar by `n` units."""
            program.stop_if_asked()
            return super().update(n)

    return StoppableBar
