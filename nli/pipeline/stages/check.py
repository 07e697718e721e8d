"""The check stage: refuse settings that cannot work, before any other stage runs.

DVC deletes a stage's outputs before it runs the stage. If the train stage were the first to notice
a bad setting, the previous model would already be gone.
"""

from pathlib import Path

from nli.errors import InputError
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace


def run(params: Params, workspace: Workspace) -> None:
    """Check `params` against this machine and `workspace`.

    The names, types and ranges of the settings were checked when `params` was read.

    Raises:
        InputError: If `train.devices` is more than the machine has, or `train.start` (the model
            to fine-tune) is the folder that training will overwrite.
    """
    if params.train.devices > 1:
        from nli.training.launch import check_devices  # This imports torch, which is slow.

        check_devices(params.train.devices)
    start = params.train.start
    if start and Path(start).resolve() == workspace.model.resolve():
        raise InputError(
            f"train.start is {start}, which DVC clears before it trains. "
            "Copy that folder elsewhere, and set train.start to the copy."
        )
    for link in workspace.watched.glob("*"):
        if not link.exists():  # DVC fails on a link to a file that has been deleted.
            link.unlink()
    # The download stage depends on this file, which makes DVC run the check first. The content
    # never changes, so that running the check again does not rerun the later stages.
    workspace.write_metrics("check", {"settings": "valid"})
