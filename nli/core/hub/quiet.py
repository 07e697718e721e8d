"""Keep Hugging Face's libraries quiet while we use them, without changing the host's settings."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_changing_settings = threading.RLock()  # so that one thread never restores another's changes


@cache
def download_bar() -> Any:
    """A class of progress bar that appears only on a terminal, and only for a slow download."""
    from huggingface_hub.utils.tqdm import tqdm

    class DownloadBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # To tqdm, `disable=None` means that the bar is hidden unless it is on a terminal.
            super().__init__(*arguments, **options | {"disable": None, "delay": 1})

        def refresh(self, *arguments: Any, **options: Any) -> None:
            """The client redraws its bars by this method, which ignores the delay in tqdm."""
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
