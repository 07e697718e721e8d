"""Every stage in one process, with no DVC: what `nli.train` runs in a scratch folder."""

from nli.project.params import Params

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


def main(params: Params) -> None:
    for stage in (
        check,
        download,
        prepare,
        translate,
        parse,
        tag,
        augment,
        teach,
        embed,
        train,
        evaluate,
    ):
        stage.main(params)


if __name__ == "__main__":
    common.run(main)
