"""Refuse bad settings before DVC clears the outputs of any other stage."""

from pathlib import Path

from nli.errors import InputError
from nli.pipeline.params import Params

from . import common


def main(params: Params) -> None:
    if params.train.devices > 1:
        from nli.training.launch import check_devices  # torch is slow to import

        check_devices(params.train.devices)
    if (start := params.train.start) and Path(start).resolve() == common.MODEL.resolve():
        raise InputError(
            f"train.start is {start}, which DVC clears before it trains. "
            "Copy that folder elsewhere, and name the copy."
        )
    for link in common.WATCHED.glob("*"):
        if not link.exists():  # DVC fails on a link to a file that is gone
            link.unlink()
    common.write_metrics("check", {"settings": "valid"})  # always, so that nothing reruns for it


if __name__ == "__main__":
    common.run(main)
