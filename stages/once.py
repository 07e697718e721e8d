"""Every stage in one process, with no DVC: what `nli.train` runs in a scratch folder.

Its argument is the folder to save the model to. It stops when its standard input is closed.
"""

import os
import shutil
import signal
import sys
import tempfile
import threading
from pathlib import Path

from nli.errors import InputError
from nli.pipeline.params import Params
from nli.store.network import Bundle

from . import (
    augment,
    check,
    common,
    download,
    embed,
    evaluate,
    parse,
    prepare,
    tag,
    teach,
    train,
    translate,
)


def main(params: Params, target: Path) -> None:
    for stage in check, download, prepare, translate, parse, tag, augment, teach, embed, train:
        stage.main(params)
    try:
        evaluate.main(params)  # first, because it reads the start, which may be in `target`
    finally:
        deliver(target)


def deliver(target: Path) -> None:
    """Save the trained model to `target`. If that has become impossible, keep it elsewhere."""
    try:
        Bundle.load(common.MODEL).save(target)
    except (InputError, OSError) as error:
        kept = shutil.move(common.MODEL, tempfile.mkdtemp(prefix="rhd-nli-model-"))
        raise InputError(
            f"The model was trained, but could not be saved to {target} ({error}). "
            f"It is in {kept}: move it from there."
        ) from None
    print(f"The model is in {target}")


def stop_when_caller_ends() -> None:
    """Only the caller holds the other end of standard input, so that closes if it is killed."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)  # which unwinds, and so ends any child process

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    stop_when_caller_ends()
    common.run(lambda params: main(params, Path(sys.argv[1])))
