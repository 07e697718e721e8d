"""Refuse bad settings before DVC clears the outputs of any other stage."""

from nli.project.params import Params

from . import common


def main(params: Params) -> None:
    if params.train.devices > 1:
        from nli.training.launch import check_devices  # torch is slow to import

        check_devices(params.train.devices)
    for link in common.WATCHED.glob("*"):
        if not link.exists():  # DVC fails on a link to a file that is gone
            link.unlink()
    common.write_metrics(
        "check", {"settings": "valid"}
    )  # never anything else, so nothing reruns for it


if __name__ == "__main__":
    common.run(main)
