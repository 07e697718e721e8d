"""Hiding the progress bars and reports of Hugging Face's libraries while this package uses them.

The settings of a program that imports this package are left as they were.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

# Without this lock, one thread could save another's temporary settings and restore those.
_changing_settings = threading.RLock()


@cache
def download_bar() -> Any:
    """Return a class of progress bar that appears only on a terminal, and only after a second."""
    from huggingface_hub.utils.tqdm import tqdm

    class DownloadBar(tqdm):
        """A bar that overrides the options that the hub's client passes to it."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            # To tqdm, `disable=None` means that the bar is hidden unless it is on a terminal.
            super().__init__(*arguments, **options | {"disable": None, "delay": 1})

        def refresh(self, *arguments: Any, **options: Any) -> None:
            """Redraw only after the delay. The client calls this, and tqdm's own ignores delays."""
            if not self.disable and self.format_dict["elapsed"] >= self.delay:
                super().refresh(*arguments, **options)

    return DownloadBar


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the progress bar and the report that transformers prints as it reads a model."""
    from transformers.utils.logging import set_tqdm_hook

    def hidden_bar(factory: Any, arguments: Any, options: dict[str, Any]) -> Any:
        return factory(*arguments, **options | {"disable": True})

    logger = logging.getLogger("transformers")
    with _changing_settings:
        level, hook = logger.level, set_tqdm_hook(hidden_bar)
        logger.setLevel(logging.ERROR)
        try:
            yield
        finally:
            logger.setLevel(level)
            set_tqdm_hook(hook)
